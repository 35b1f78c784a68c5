package leaks;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** Each dialog subscribes to the theme, and none unsubscribes when it is closed. */
final class Listeners {
    static final class Theme {
        final List<Consumer<String>> subscribers = new CopyOnWriteArrayList<>();
    }

    static final class Desktop {
        final Theme theme = new Theme();
    }

    static final class Dialog {
        final int[] pixels = new int[2000];

        void repaint(String colour) { pixels[0] = colour.length(); }
    }

    static final Desktop DESKTOP = new Desktop();

    static void run() {
        for (int i = 0; i < 1500; i++) DESKTOP.theme.subscribers.add(new Dialog()::repaint);
    }
}
