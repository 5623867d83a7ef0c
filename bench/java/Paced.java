import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/**
 * Sends at a fixed rate, and receives: what rows/latency/worker.ts is for Varve. A round is two orders:
 *
 * <p>{@code prepare TOPIC TUNING} connects, and passes one message through. {@code run MESSAGES RATE}
 * answers with how many were acknowledged and received, and the p50 and p99 in nanoseconds.
 */
abstract class Paced implements Orders {
  static final long TICK_NANOS = 1_000_000;

  /** Closed after the round. */
  final List<AutoCloseable> opened = new ArrayList<>();

  final AtomicInteger acknowledged = new AtomicInteger();
  private volatile Consumer<byte[]> handler;

  /** Starts a producer, and a consumer that hands every message to `received`. */
  abstract void open(String topic, String tuning, Consumer<byte[]> received) throws Exception;

  /** Does not wait for the broker, and adds to `acknowledged` when it answers. */
  abstract void send(List<byte[]> bodies) throws Exception;

  public long[] obey(String[] words) throws Exception {
    if (words[0].equals("prepare")) {
      open(words[1], words[2], body -> handler.accept(body));
      return run(1, 1);
    }
    long[] answer = run(Integer.parseInt(words[1]), Integer.parseInt(words[2]));
    for (var each : opened) each.close();
    opened.clear();
    return answer;
  }

  private long[] run(int messages, int rate) throws Exception {
    var receipts = new Receipts(messages);
    long[] latencies = new long[messages];
    long gap = 1_000_000_000L / rate;
    long start = System.nanoTime();
    acknowledged.set(0);
    handler = body -> {
      synchronized (receipts) {
        int number = receipts.note(body);
        latencies[number] = System.nanoTime() - (start + number * gap);
      }
    };
    for (int sent = 0; sent < messages; LockSupport.parkNanos(TICK_NANOS)) {
      long due = Math.min(messages, (System.nanoTime() - start) / gap + 1);
      var bodies = new ArrayList<byte[]>();
      while (sent < due) bodies.add(receipts.payload(sent++));
      if (!bodies.isEmpty()) send(bodies);
    }
    receipts.await();
    for (int waits = 0; acknowledged.get() < messages && waits < 6000; waits++) Thread.sleep(10);
    Arrays.sort(latencies);
    return new long[] {acknowledged.get(), receipts.count(), rank(latencies, 0.5), rank(latencies, 0.99)};
  }

  private static long rank(long[] sorted, double share) {
    return sorted[(int) Math.ceil(share * sorted.length) - 1];
  }
}
