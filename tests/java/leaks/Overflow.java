package leaks;

import java.util.ArrayList;
import java.util.List;

/** Reads a whole export into a local list. The JVM itself writes the dump, when the heap is full. */
final class Overflow {
    static void run() {
        List<long[]> rows = new ArrayList<>();
        while (true) rows.add(parse());
    }

    static long[] parse() { return new long[4000]; }
}
