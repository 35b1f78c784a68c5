import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** Plants a text and a number wherever a dump can have one. Usage: {@code java Secrets.java out.hprof}. */
public class Secrets {
    /** Its fields have the names of a map's own. */
    static final class Ledger extends java.util.HashMap<String, String> {
        String table;
        int count = 0x5EC2E7A1;
    }

    static final Ledger LEDGER = new Ledger();

    static final String TEXT = "xyzzy-secret";
    static final long NUMBER = 0x5EC2E7A1_5EC2E7A1L;
    static int small = (int) NUMBER;
    static double real = Double.longBitsToDouble(NUMBER);
    static final List<Object> KEPT = new ArrayList<>();

    /** Its fields have the names of those that are kept in the platform's classes. */
    static final class Account extends HashMap<Object, Object> {
        int count = small;
        long state = NUMBER;
        int capacity = small;
        float tid = Float.intBitsToFloat(small);
    }

    public static void main(String[] args) throws Exception {
        Map<Object, Object> account = new Account();
        account.put(NUMBER, small);
        account.put(TEXT + 1, real);
        KEPT.addAll(List.of(account, TEXT + "\u20ac", TEXT.toCharArray(), new StringBuilder(TEXT), new AtomicLong(NUMBER)));
        KEPT.addAll(List.of(TEXT.repeat(200_000).getBytes(StandardCharsets.UTF_16), new long[] {NUMBER}, new int[] {small}));
        KEPT.addAll(List.of(ByteBuffer.allocate(64).putLong(NUMBER), BigInteger.valueOf(NUMBER), new Exception(TEXT)));
        System.setProperty(TEXT, TEXT);
        Thread thread = new Thread(new ThreadGroup(TEXT + "-group"), () -> {
            String local = TEXT + System.nanoTime();
            while (!local.isEmpty()) LockSupport.park();
        }, TEXT + "-thread");
        thread.setDaemon(true);
        thread.start();
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(args[0], false);
    }
}
