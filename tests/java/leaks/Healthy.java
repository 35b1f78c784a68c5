package leaks;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Does what the others do, and cleans up: a bounded cache, a pool that keeps up, and thread locals that are removed. */
final class Healthy {
    static final ThreadLocal<byte[]> SCRATCH = new ThreadLocal<>();
    static final ExecutorService WORKERS = Executors.newFixedThreadPool(4);
    static final Map<String, byte[]> PAGES = new LinkedHashMap<String, byte[]>() {
        @Override
        protected boolean removeEldestEntry(Map.Entry<String, byte[]> eldest) { return size() > 200; }
    };

    static void run() throws Exception {
        List<Future<byte[]>> pages = new ArrayList<>();
        for (int i = 0; i < 20_000; i++) pages.add(WORKERS.submit(Healthy::render));
        for (int i = 0; i < pages.size(); i++) PAGES.put("/page/" + i, pages.get(i).get());
    }

    static byte[] render() {
        SCRATCH.set(new byte[10_000]);
        try {
            return new byte[600];
        } finally {
            SCRATCH.remove();
        }
    }
}
