import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.tools.ToolProvider;

/**
 * Dumps a binary tree of 2^19 nodes. Spread evenly through it are 10 instances each of the classes
 * Mark0 to Mark99, and 10 of a subclass of each, so that finding any of them takes a whole pass.
 *
 * <p>Usage: {@code java Tree.java out.hprof}
 */
public class Tree {
    static final int NODES = 1 << 19;
    static final int MARKS = 2000;
    static Tree root;
    static ClassLoader marks;
    static int made;

    Tree left, right;
    Object mark;

    public static void main(String[] args) throws Exception {
        Path folder = Files.createDirectories(Path.of(args[0]).toAbsolutePath().resolveSibling("marks"));
        StringBuilder source = new StringBuilder();
        for (int i = 0; i < 100; i++) source.append("class Mark# {} class Sub# extends Mark# {}\n".replace("#", "" + i));
        Path file = Files.writeString(folder.resolve("Marks.java"), source);
        ToolProvider.getSystemJavaCompiler().run(null, null, null, file.toString());
        marks = new URLClassLoader(new URL[] {folder.toUri().toURL()});
        root = build(NODES);
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(args[0], true);
    }

    private static Tree build(int nodes) throws Exception {
        if (nodes == 0) return null;
        Tree node = new Tree();
        int number = made++, step = NODES / MARKS;
        if (number % step == 0 && number / step < MARKS) {
            int mark = number / step;
            var constructor = marks.loadClass((mark / 100 % 2 == 0 ? "Mark" : "Sub") + mark % 100).getDeclaredConstructor();
            constructor.setAccessible(true);
            node.mark = constructor.newInstance();
        }
        node.left = build(nodes / 2);
        node.right = build(nodes - 1 - nodes / 2);
        return node;
    }
}
