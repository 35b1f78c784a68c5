package hot;

import java.util.TreeMap;

/** Gives the compilers work, then says so and waits for its standard input to end. */
public class Tariff {
  static long total(int[] prices) {
    long sum = 0;
    for (int price : prices) sum += price;
    return sum;
  }

  /** Inlines enough of TreeMap to take C2 several megabytes. */
  static int rank(TreeMap<Integer, String> ranks, int key) {
    ranks.put(key % 97, Integer.toString(key));
    ranks.remove(key % 89);
    return ranks.size();
  }

  /** As large, for a memory limit to stop. */
  static int label(int key) {
    return new StringBuilder().append(key).append('-').append(key * 31L).reverse().toString().hashCode();
  }

  /** Called too seldom for C2. */
  static int lukewarm(int key) {
    return key * key + 1;
  }

  public static void main(String[] arguments) throws Exception {
    TreeMap<Integer, String> ranks = new TreeMap<>();
    int[] prices = {3, 5, 8};
    long sum = 0;
    for (int key = 0; key < 40_000; key++) {
      sum += total(prices) + rank(ranks, key) + label(key) + (key < 600 ? lukewarm(key) : 0);
    }
    System.out.println("ready " + sum);
    System.in.read();
  }
}
