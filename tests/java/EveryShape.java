import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import javax.management.ObjectName;

/**
 * Fills a heap with objects whose sizes are hard to get right, then writes the JVM's own histogram
 * and a dump: random class hierarchies, arrays of many lengths, the classes that the VM adds fields
 * or padding to, and parked virtual threads. Runs on JDK 8 and later.
 *
 * <p>Usage: {@code java EveryShape histogram.txt heap.hprof}
 */
public class EveryShape extends ClassLoader {
    private static final String[] SPECIAL = {
        "java.lang.InternalError", "java.lang.StackFrameInfo", "java.lang.invoke.MutableCallSite",
        "java.lang.invoke.MemberName", "java.lang.invoke.MethodHandleNatives$CallSiteContext",
        "java.util.concurrent.ConcurrentHashMap$CounterCell", "java.util.concurrent.atomic.Striped64$Cell",
        "java.util.concurrent.Exchanger", "java.util.concurrent.Exchanger$Node", "java.util.concurrent.Exchanger$Slot",
        "java.util.concurrent.ForkJoinPool", "java.util.concurrent.ForkJoinPool$WorkQueue",
        "java.util.concurrent.SubmissionPublisher$BufferedSubscription",
    };
    private static final String[] BASES = {
        "java/lang/Object", "java/lang/Object", "java/lang/Object", "java/lang/Thread", "java/lang/ClassLoader",
        "java/lang/InternalError", "java/util/concurrent/ForkJoinPool",
    };
    private static final String[] TYPES = {"Z", "B", "C", "S", "I", "F", "J", "D", "Ljava/lang/Object;", "[I"};
    private static final List<Object> KEPT = new ArrayList<>();
    private static final Semaphore PARKED = new Semaphore(0);

    public static void main(String[] args) throws Exception {
        Random random = new Random(1);
        for (String name : SPECIAL) {
            try {
                KEPT.add(allocate(Class.forName(name)));
            } catch (ClassNotFoundException notInThisJdk) {
                continue;
            }
        }
        EveryShape loader = new EveryShape();
        String superclass = null;
        for (int i = 0; i < 1500; i++) {
            if (i % 5 == 0) superclass = BASES[random.nextInt(BASES.length)];
            byte[] file = classFile("shapes/Shape" + i, superclass, random);
            Class<?> shape = loader.defineClass(null, file, 0, file.length);
            KEPT.add(allocate(shape));
            KEPT.add(Array.newInstance(shape, random.nextInt(300)));
            superclass = "shapes/Shape" + i;
        }
        for (Class<?> element : new Class<?>[] {boolean.class, float.class, double.class}) {
            for (int length = 0; length < 600; length++) KEPT.add(Array.newInstance(element, length));
        }
        parkVirtualThreads();

        histogram();
        Files.write(Paths.get(args[0]), histogram().getBytes(StandardCharsets.UTF_8));
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(args[1], true);
        Runtime.getRuntime().halt(0);
    }

    private static String histogram() throws Exception {
        return (String) ManagementFactory.getPlatformMBeanServer().invoke(
                new ObjectName("com.sun.management:type=DiagnosticCommand"), "gcClassHistogram",
                new Object[] {new String[0]}, new String[] {String[].class.getName()});
    }

    private static Object allocate(Class<?> type) throws Exception {
        Field unsafe = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
        unsafe.setAccessible(true);
        return unsafe.getType().getMethod("allocateInstance", Class.class).invoke(unsafe.get(null), type);
    }

    private static void parkVirtualThreads() throws Exception {
        for (Method start : Thread.class.getMethods()) {
            if (!start.getName().equals("startVirtualThread") || System.getProperty("java.version").matches("(19|20).*")) continue;
            for (int i = 0; i < 40; i++) {
                int depth = i * 7;
                KEPT.add(start.invoke(null, (Runnable) () -> parkAtDepth(depth)));
                PARKED.acquire();
            }
            Thread.sleep(200);
        }
    }

    private static void parkAtDepth(int depth) {
        if (depth > 0) {
            parkAtDepth(depth - 1);
            return;
        }
        PARKED.release();
        try {
            new CountDownLatch(1).await();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    /** A class with up to six fields of random types, and no methods. */
    private static byte[] classFile(String name, String superclass, Random random) throws IOException {
        int fields = random.nextInt(7);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        out.writeInt(0xCAFEBABE);
        shorts(out, 0, 52, 5 + 2 * fields); // version, constant pool count
        for (int i = 0; i < 2; i++) { // 1 to 4: each class's name, then the class
            utf8(out, i == 0 ? name : superclass);
            out.writeByte(7);
            out.writeShort(1 + 2 * i);
        }
        for (int i = 0; i < fields; i++) {
            utf8(out, "f" + i);
            utf8(out, TYPES[random.nextInt(TYPES.length)]);
        }
        shorts(out, 0x21, 2, 4, 0, fields); // flags, this, super, interfaces, fields
        for (int i = 0; i < fields; i++) shorts(out, 0, 5 + 2 * i, 6 + 2 * i, 0);
        shorts(out, 0, 0); // methods, attributes
        return bytes.toByteArray();
    }

    private static void utf8(DataOutputStream out, String text) throws IOException {
        out.writeByte(1);
        out.writeUTF(text);
    }

    private static void shorts(DataOutputStream out, int... values) throws IOException {
        for (int value : values) out.writeShort(value);
    }
}
