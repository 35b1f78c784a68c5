package leaks;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;

/** Runs the program that the first argument names, and dumps the heap to the second. */
public final class Leaks {
    public static void main(String[] args) throws Exception {
        Class.forName("leaks." + args[0]).getDeclaredMethod("run").invoke(null);
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(args[1], true);
        // Some programs leave threads that never end.
        Runtime.getRuntime().halt(0);
    }
}
