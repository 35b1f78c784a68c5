package shop;

/** Plants a heap with known answers, says so, and stands still until standard input ends. */
public final class Shop {
    static volatile Object scratch;

    public static void main(String[] args) throws Exception {
        Planted.plant();
        Loaders.plant();
        Workers.start();
        System.out.println("ready");
        System.in.read();
    }
}
