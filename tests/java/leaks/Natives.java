package leaks;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;

/** What a small heap hides: direct buffers, pools that are never shut down, and a finalizer that blocks. */
final class Natives {
    static final class Handle {
        final byte[] state = new byte[500];

        @Override
        @SuppressWarnings({"deprecation", "removal"})
        protected void finalize() { while (true) LockSupport.park(); }
    }

    static final Queue<ByteBuffer> FRAMES = new ArrayDeque<>();

    static void run() throws Exception {
        for (int i = 0; i < 30; i++) FRAMES.add(ByteBuffer.allocateDirect(1 << 20));
        for (int i = 0; i < 120; i++) Executors.newFixedThreadPool(1).submit(() -> {}).get();
        for (int i = 0; i < 3001; i++) new Handle();
        System.gc();
        Thread.sleep(500);
    }
}
