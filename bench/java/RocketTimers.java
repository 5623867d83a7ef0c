import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Semaphore;
import org.apache.rocketmq.client.consumer.listener.ConsumeConcurrentlyStatus;
import org.apache.rocketmq.client.consumer.listener.MessageListenerConcurrently;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.client.producer.SendCallback;
import org.apache.rocketmq.client.producer.SendResult;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageExt;

/** B8's client for RocketMQ: what rows/messaging/worker.ts is for the others. */
class RocketTimers {
  static final String TOPIC = "timers";
  static final int QUEUES = 4;
  static final int DIGITS = 10;

  static byte[] template;
  static int inFlight;
  static double[] arrivals = new double[0];
  static int received;

  /** NAME_SERVER, a message's text, and the sends to keep in flight. */
  public static void main(String[] args) throws Exception {
    template = args[1].getBytes(StandardCharsets.US_ASCII);
    inFlight = Integer.parseInt(args[2]);
    var rocket = new Rocket(args[0]);
    rocket.createTopic(TOPIC, QUEUES);
    consume(rocket);
    Orders.serve(words -> new long[] {
      switch (words[0]) {
        case "schedule" -> schedule(rocket.producer, Arrays.stream(words).skip(1).mapToLong(Long::parseLong).toArray());
        case "save" -> save(Path.of(String.join(" ", Arrays.copyOfRange(words, 1, words.length))));
        default -> received();
      }
    });
  }

  static void consume(Rocket rocket) throws Exception {
    var consumer = rocket.consumerOf(TOPIC);
    consumer.setConsumeMessageBatchMaxSize(256);
    consumer.registerMessageListener((MessageListenerConcurrently) (messages, context) -> {
      note(messages);
      return ConsumeConcurrentlyStatus.CONSUME_SUCCESS;
    });
    consumer.start();
  }

  /** Takes a Wave, a block and a stride: see wave.ts. One send for each timer: a batch cannot hold any. */
  static int schedule(DefaultMQProducer producer, long[] wave) throws Exception {
    long count = wave[0], startAt = wave[1], windowMs = wave[2], stopAt = wave[3], block = wave[4], stride = wave[5];
    expect((int) count);
    var room = new Semaphore(inFlight);
    var callback = new SendCallback() {
      public void onSuccess(SendResult result) {
        Rocket.requireSynced(result);
        room.release();
      }

      public void onException(Throwable error) {
        Orders.fail(error);
      }
    };
    int sent = 0;
    for (; sent < count && System.currentTimeMillis() < stopAt; sent++) {
      byte[] body = template.clone();
      for (int at = DIGITS - 1, rest = sent; rest > 0; at--, rest /= 10) body[at] = (byte) ('0' + rest % 10);
      var message = new Message(TOPIC, body);
      long place = sent - sent % block + sent * stride % block;
      message.setDeliverTimeMs(startAt + place * windowMs / count);
      room.acquire();
      producer.send(message, callback);
    }
    room.acquire(inFlight);
    return sent;
  }

  static synchronized void expect(int count) {
    arrivals = new double[count];
    received = 0;
  }

  static synchronized void note(List<MessageExt> messages) {
    long now = System.currentTimeMillis();
    for (MessageExt message : messages) {
      byte[] body = message.getBody();
      if (!Arrays.equals(body, DIGITS, body.length, template, DIGITS, template.length))
        Orders.fail(new Error("Wrong data: a message is not what was sent."));
      int number = Integer.parseInt(new String(body, 0, DIGITS, StandardCharsets.US_ASCII));
      if (number >= arrivals.length || arrivals[number] != 0)
        Orders.fail(new Error("Wrong data: message " + number + " came twice, or was never sent."));
      arrivals[number] = now;
      received++;
    }
  }

  static synchronized int received() {
    return received;
  }

  static synchronized int save(Path file) throws Exception {
    var bytes = ByteBuffer.allocate(Double.BYTES * arrivals.length).order(ByteOrder.nativeOrder());
    bytes.asDoubleBuffer().put(arrivals);
    Files.write(file, bytes.array());
    return received;
  }
}
