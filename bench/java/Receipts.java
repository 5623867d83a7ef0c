import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Random;

/** Makes numbered messages of 1 KiB, and checks that each comes back whole and once. */
class Receipts {
  final int expected;
  private final byte[] noise = new byte[1024];
  private final BitSet seen = new BitSet();
  private int count;

  Receipts(int expected) {
    this.expected = expected;
    new Random().nextBytes(noise);
  }

  byte[] payload(int number) {
    return ByteBuffer.wrap(noise.clone()).putInt(0, number).array();
  }

  /** Returns the message's number. */
  synchronized int note(byte[] body) {
    int number = ByteBuffer.wrap(body).getInt();
    boolean whole = Arrays.equals(body, Integer.BYTES, body.length, noise, Integer.BYTES, noise.length);
    if (!whole || number < 0 || number >= expected || seen.get(number))
      Orders.fail(new Error("Wrong data: message " + number + " is changed, or came twice."));
    seen.set(number);
    count++;
    return number;
  }

  synchronized int count() {
    return count;
  }

  /** Waits for other threads to note them all, and gives up after a minute in which none came. */
  void await() throws InterruptedException {
    for (int before = 0, silentMs = 0; count() < expected && silentMs < 60_000; before = count()) {
      Thread.sleep(10);
      silentMs = count() == before ? silentMs + 10 : 0;
    }
  }
}
