package leaks;

import java.net.URL;
import java.net.URLClassLoader;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A container redeploys an application, each version of which leaves a thread local on a pooled thread. */
public final class Redeploy {
    public static final class Application implements Runnable {
        static final ThreadLocal<Application> CURRENT = new ThreadLocal<>();
        static final byte[] TEMPLATES = new byte[1_500_000];

        public void run() { CURRENT.set(this); }
    }

    static final ExecutorService REQUESTS = Executors.newSingleThreadExecutor(task -> new Thread(task, "http-1"));

    static void run() throws Exception {
        URL[] war = {Redeploy.class.getProtectionDomain().getCodeSource().getLocation()};
        for (int version = 0; version < 6; version++) {
            try (URLClassLoader loader = new URLClassLoader(war, null)) {
                Class<?> application = loader.loadClass("leaks.Redeploy$Application");
                REQUESTS.submit((Runnable) application.getConstructor().newInstance()).get();
            }
        }
    }
}
