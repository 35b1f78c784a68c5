import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.util.*;
import java.util.concurrent.*;

/**
 * Fills the JDK's collections, dumps the heap, and prints a line for each: its kind, then what it iterates.
 *
 * <p>Usage: {@code java EveryCollection out.hprof}, on JDK 8 or later.
 */
public class EveryCollection {
    static final List<Object> ALL = new ArrayList<>();
    /** Keeps the keys of the weak map. */
    static final List<String> WORDS = new ArrayList<>();

    /** Its fields have the names of those that hold a map's entries. */
    static final class Hiding extends HashMap<Object, Object> {
        Object table = new Object[] {this};
        int size = 1;
    }

    public static void main(String[] args) throws Exception {
        // These 32 share a hash code, which turns a bin into a tree.
        for (int i = 32; i < 64; i++) WORDS.add(Integer.toBinaryString(i).replace("0", "Aa").replace("1", "BB"));
        for (int i = 0; i < 40; i++) WORDS.add("word" + i);

        List<Collection<String>> collections = Arrays.asList(
                new ArrayList<>(), new Vector<>(), new Stack<>(), new LinkedList<>(), new ArrayDeque<>(),
                new PriorityQueue<>(), new HashSet<>(), new LinkedHashSet<>(), new TreeSet<>(),
                new CopyOnWriteArrayList<>(), new CopyOnWriteArraySet<>(), new ArrayBlockingQueue<>(80),
                new PriorityBlockingQueue<>(), new LinkedBlockingQueue<>(), new LinkedBlockingDeque<>(),
                new ConcurrentLinkedQueue<>(), new ConcurrentLinkedDeque<>(), new LinkedTransferQueue<>(),
                new ConcurrentSkipListSet<>(), ConcurrentHashMap.newKeySet(),
                Collections.synchronizedList(new ArrayList<>()), Collections.newSetFromMap(new WeakHashMap<>()));
        for (Collection<String> collection : collections) {
            collection.addAll(WORDS);
            // Leaves dead nodes, spare slots, and rings that wrap.
            for (String word : WORDS.subList(0, 20)) collection.remove(word);
            collection.addAll(WORDS.subList(0, 15));
            ALL.add(collection);
        }
        List<Map<Object, Object>> maps = Arrays.asList(
                new HashMap<>(), new LinkedHashMap<>(), new Hashtable<>(), new Properties(), new WeakHashMap<>(),
                new IdentityHashMap<>(), new TreeMap<>(), new ConcurrentHashMap<>(), new ConcurrentSkipListMap<>(),
                Collections.synchronizedMap(new HashMap<>()), new Hiding());
        for (Map<Object, Object> map : maps) {
            for (String word : WORDS) map.put(word, (long) word.hashCode() << 8);
            for (String word : WORDS.subList(28, 36)) map.remove(word);
            ALL.add(map);
        }
        Collections.addAll(ALL,
                new ArrayList<>(), new HashMap<>(), new ConcurrentHashMap<>(), new LinkedList<>(), new TreeMap<>(),
                Arrays.asList("a", null, 3, true, 2.5), new LinkedList<>(Arrays.asList(null, "b", null)),
                Collections.singletonList("one"), Collections.singletonMap("key", "value"),
                Collections.unmodifiableList(WORDS), new HashMap<>(Collections.singletonMap(null, null)));
        addImmutable(List.class, "a");
        addImmutable(List.class, "a", "b", "c");
        addImmutable(Set.class, "a", "b");
        addImmutable(Set.class, "a", "b", "c");
        addImmutable(Map.class, "a", 1);
        addImmutable(Map.class, "a", 1, "b", 2);

        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(args[0], true);
        for (Object one : ALL) System.out.println(describe(one));
    }

    private static void addImmutable(Class<?> kind, Object... values) throws Exception {
        Class<?>[] parameters = new Class<?>[values.length];
        Arrays.fill(parameters, Object.class);
        try {
            ALL.add(kind.getMethod("of", parameters).invoke(null, values));
        } catch (NoSuchMethodException beforeJdk9) {
            System.err.println("left out: " + kind.getName() + ".of");
        }
    }

    private static String describe(Object one) {
        StringJoiner line = new StringJoiner(" ");
        if (one instanceof Map) {
            line.add("map");
            ((Map<?, ?>) one).forEach((key, value) -> line.add(literal(key) + "=" + literal(value)));
        } else {
            line.add(one instanceof Set ? "set" : "list");
            for (Object element : (Collection<?>) one) line.add(literal(element));
        }
        return line.toString();
    }

    private static String literal(Object value) {
        return value instanceof String ? "\"" + value + "\"" : String.valueOf(value);
    }
}
