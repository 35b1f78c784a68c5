import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import jdk.jfr.Configuration;
import jdk.jfr.Event;
import jdk.jfr.Recording;

/** Records about so many megabytes: the profile settings, frequent memory events, and a flood of its own. */
public final class BusyRecording {
    static final class Request extends Event {
        long id;
        String path;
    }

    static volatile Object scratch;

    public static void main(String[] args) throws Exception {
        List<Class<?>> kept = new ArrayList<>();
        for (int i = 0; i < 500; i++) {
            ClassLoader loader = new URLClassLoader(new URL[0]);
            kept.add(java.lang.reflect.Proxy.newProxyInstance(loader, new Class<?>[] {Runnable.class}, (a, b, c) -> null).getClass());
        }
        try (Recording recording = new Recording(Configuration.getConfiguration("profile"))) {
            for (String name : List.of("ClassLoaderStatistics", "ClassLoadingStatistics", "CodeCacheStatistics")) {
                recording.enable("jdk." + name).withPeriod(Duration.ofMillis(20));
            }
            recording.enable("jdk.ObjectCountAfterGC");
            recording.start();
            for (long id = 0; recording.getSize() < Long.parseLong(args[1]) * 1_000_000; ) {
                for (int i = 0; i < 20_000; i++) {
                    Request request = new Request();
                    request.id = id++;
                    request.path = "/orders/" + id;
                    scratch = new byte[1000];
                    request.commit();
                }
                if (id % 200_000 == 0) System.gc();
                Thread.sleep(20);
            }
            recording.stop();
            recording.dump(Path.of(args[0]));
        }
        scratch = kept;
    }
}
