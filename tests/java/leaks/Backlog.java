package leaks;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;

/** Mail is handed to a fixed pool, whose queue has no bound, faster than it is sent. */
final class Backlog {
    static final class Mail implements Runnable {
        final byte[] body = new byte[600];

        public void run() { while (true) LockSupport.park(); }
    }

    static final ExecutorService SENDERS = Executors.newFixedThreadPool(2);

    static void run() {
        for (int i = 0; i < 20_000; i++) SENDERS.submit(new Mail());
    }
}
