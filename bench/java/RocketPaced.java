import java.util.List;
import java.util.function.Consumer;
import org.apache.rocketmq.client.producer.SendCallback;
import org.apache.rocketmq.client.producer.SendResult;
import org.apache.rocketmq.common.message.Message;

/**
 * RocketMQ's producer and push consumer. The argument is the name server, and a tuning is the most
 * messages in a request.
 */
class RocketPaced extends Paced {
  static Rocket rocket;
  String topic;
  int batchMax;

  public static void main(String[] args) throws Exception {
    rocket = new Rocket(args[0]);
    Orders.serve(new RocketPaced());
  }

  void open(String topic, String tuning, Consumer<byte[]> received) throws Exception {
    this.topic = topic;
    batchMax = Integer.parseInt(tuning);
    rocket.createTopic(topic, 1);
    opened.add(rocket.consume(topic, received));
  }

  void send(List<byte[]> bodies) throws Exception {
    for (int from = 0; from < bodies.size(); from += batchMax) {
      var batch = bodies.stream().skip(from).limit(batchMax).map(body -> new Message(topic, body)).toList();
      var callback = new SendCallback() {
        public void onSuccess(SendResult result) {
          Rocket.requireSynced(result);
          acknowledged.addAndGet(batch.size());
        }

        public void onException(Throwable error) {
          Orders.fail(error);
        }
      };
      if (batch.size() == 1) rocket.producer.send(batch.get(0), callback);
      else rocket.producer.send(batch, callback);
    }
  }
}
