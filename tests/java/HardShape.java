import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.util.Arrays;

/**
 * Writes a dump of a shape on which simple algorithms overflow their stack or take quadratic time.
 *
 * <p>Usage: {@code java -Xmx2g HardShape.java list|queue|referrers|array MILLIONS out.hprof}.
 */
public class HardShape {
    static final class Node {
        Node next;

        Node(Node next) {
            this.next = next;
        }
    }

    static Node head;
    static Node[] nodes;

    public static void main(String[] args) throws Exception {
        int count = (int) (Double.parseDouble(args[1]) * 1e6);
        switch (args[0]) {
            case "list" -> {
                for (int i = 0; i < count; i++) head = new Node(head);
            }
            case "queue" -> {
                nodes = new Node[count];
                for (int i = count - 1; i >= 0; i--) nodes[i] = head = new Node(head);
            }
            case "referrers" -> {
                head = new Node(null);
                nodes = new Node[count];
                Arrays.setAll(nodes, i -> new Node(head));
            }
            case "array" -> {
                nodes = new Node[count];
                for (int i = 0; i < count; i++) nodes[i] = i < count / 50 ? new Node(null) : nodes[i % (count / 50)];
            }
            default -> throw new IllegalArgumentException(args[0]);
        }
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(args[2], true);
    }
}
