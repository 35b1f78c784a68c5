import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;

/** Dumps its heap into a folder, before and after it adds so many entries to a static list. */
public class Growing {
    static final List<Entry> ENTRIES = new ArrayList<>();

    static final class Entry {
        final byte[] payload = new byte[500];
    }

    public static void main(String[] arguments) throws Exception {
        HotSpotDiagnosticMXBean vm = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        vm.dumpHeap(arguments[0].concat("/before.hprof"), true);
        for (int left = Integer.parseInt(arguments[1]); left > 0; left--) {
            ENTRIES.add(new Entry());
        }
        vm.dumpHeap(arguments[0].concat("/after.hprof"), true);
    }
}
