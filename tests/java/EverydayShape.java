import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;

/**
 * Writes a dump of a shape that ordinary programs make, and on which a view can take quadratic time.
 *
 * <p>Usage, on JDK 24 or later: {@code java EverydayShape.java SHAPE COUNT out.hprof}.
 */
public class EverydayShape {
    record Order(Object customer) {}

    public static class Event {
        Event previous;
        Event cause;
    }

    static final CountDownLatch NEVER = new CountDownLatch(1);
    static Object kept;

    public static void main(String[] args) throws Exception {
        int count = Integer.parseInt(args[1]);
        kept = switch (args[0]) {
            case "orders" -> orders(count);
            case "events" -> events(count);
            case "loaders" -> IntStream.range(0, count).mapToObj(i -> event(new Scripts().define(0))).toList();
            case "messages" ->
                new LinkedBlockingQueue<>(IntStream.range(0, count).mapToObj(i -> "message " + i / 2).toList());
            case "stack" -> waiting(Thread.ofPlatform().stackSize(1L << 30), 1, count);
            case "virtual" -> waiting(Thread.ofVirtual(), count, 3);
            default -> throw new IllegalArgumentException(args[0]);
        };
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(args[2], true);
        Runtime.getRuntime().halt(0);
    }

    /** Each customer has two orders, so the list dominates it without referring to it. */
    static List<Order> orders(int count) {
        List<Order> orders = new ArrayList<>();
        while (orders.size() < count) {
            Object customer = new Object();
            orders.addAll(List.of(new Order(customer), new Order(customer)));
        }
        return orders;
    }

    /** A chain of many classes, with short cuts that each avoid some of them. */
    static Event events(int count) {
        Scripts scripts = new Scripts();
        List<Class<?>> classes = IntStream.range(0, 200).<Class<?>>mapToObj(scripts::define).toList();
        Random random = new Random(7);
        List<Event> events = new ArrayList<>(List.of(new Event()));
        while (events.size() < count) {
            Event event = event(classes.get(random.nextInt(classes.size())));
            event.previous = events.getLast();
            event.cause = events.get(events.size() - 1 - random.nextInt(Math.min(20, events.size())));
            events.add(event);
        }
        return events.getLast();
    }

    static Event event(Class<?> kind) {
        try {
            return (Event) kind.getConstructor().newInstance();
        } catch (ReflectiveOperationException failure) {
            throw new IllegalStateException(failure);
        }
    }

    static List<Thread> waiting(Thread.Builder builder, int threads, int depth) throws InterruptedException {
        CountDownLatch arrived = new CountDownLatch(threads);
        List<Thread> all = IntStream.range(0, threads).mapToObj(i -> builder.start(() -> descend(depth, arrived))).toList();
        arrived.await();
        return all;
    }

    /** Every frame holds a string of its own, and all of those are equal. */
    static int descend(int depth, CountDownLatch arrived) {
        String local = new String("frame".toCharArray());
        if (depth > 0) return descend(depth - 1, arrived) + local.hashCode();
        arrived.countDown();
        try {
            NEVER.await();
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
        return local.hashCode();
    }

    static final class Scripts extends ClassLoader {
        Scripts() {
            super(Event.class.getClassLoader());
        }

        Class<?> define(int number) {
            ClassDesc event = ClassDesc.of(Event.class.getName());
            String init = ConstantDescs.INIT_NAME;
            byte[] bytes = ClassFile.of().build(ClassDesc.of("script.Event" + number), type -> type
                    .withSuperclass(event)
                    .withMethodBody(init, ConstantDescs.MTD_void, ClassFile.ACC_PUBLIC,
                            code -> code.aload(0).invokespecial(event, init, ConstantDescs.MTD_void).return_()));
            return defineClass(null, bytes, 0, bytes.length);
        }
    }
}
