import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * Threads that each wait for every message they send. The program stays up between rounds, so that
 * its code is compiled. A round is three orders:
 *
 * <p>{@code prepare NAME SENDERS QUEUES MESSAGES} makes the queues and connects. {@code send} answers
 * with its nanoseconds. {@code check} answers with how many messages came back, whole and once.
 */
abstract class Senders implements Orders {
  interface Sender {
    /** Returns once the broker has acknowledged it. */
    void send(byte[] body) throws Exception;
  }

  /** Closed when the round has been checked, or the next is prepared. */
  final List<AutoCloseable> opened = new ArrayList<>();

  String name;
  int queues;
  Receipts receipts;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<Callable<Void>> tasks = new ArrayList<>();

  void createQueues() throws Exception {}

  abstract Sender connect(int queue) throws Exception;

  /** Notes everything that the round's queues hold. */
  abstract void readBack() throws Exception;

  public long[] obey(String[] words) throws Exception {
    long answer = switch (words[0]) {
      case "prepare" -> prepare(words);
      case "send" -> send();
      default -> check();
    };
    return new long[] {answer};
  }

  private int prepare(String[] words) throws Exception {
    close();
    name = words[1];
    int senders = Integer.parseInt(words[2]);
    queues = Integer.parseInt(words[3]);
    receipts = new Receipts(Integer.parseInt(words[4]));
    createQueues();
    for (int index = 0; index < senders; index++) {
      var sender = connect(index % queues);
      int first = index;
      tasks.add(() -> {
        for (int number = first; number < receipts.expected; number += senders)
          sender.send(receipts.payload(number));
        return null;
      });
    }
    return senders;
  }

  private long send() throws Exception {
    long start = System.nanoTime();
    for (var done : threads.invokeAll(tasks)) done.get();
    return System.nanoTime() - start;
  }

  private int check() throws Exception {
    readBack();
    close();
    return receipts.count();
  }

  private void close() throws Exception {
    for (var each : opened) each.close();
    opened.clear();
    tasks.clear();
  }
}
