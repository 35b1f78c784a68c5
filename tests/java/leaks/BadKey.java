package leaks;

import java.util.HashMap;
import java.util.Map;

/** The key has no `equals`, so every look-up misses and adds an entry. */
final class BadKey {
    static final class Route {
        final String from, to;

        Route(String from, String to) { this.from = from; this.to = to; }
    }

    static final class Fare {
        final long[] byHour = new long[24];
    }

    static final Map<Route, Fare> FARES = new HashMap<>();

    static void run() {
        for (int i = 0; i < 40_000; i++) FARES.computeIfAbsent(new Route("AMS", "OSL"), route -> new Fare());
    }
}
