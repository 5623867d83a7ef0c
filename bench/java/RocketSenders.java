import org.apache.rocketmq.common.message.Message;

/**
 * The senders share one producer and its connection, as is RocketMQ's custom, and it spreads their
 * messages over the queues. The argument is the name server.
 */
class RocketSenders extends Senders {
  static Rocket rocket;

  public static void main(String[] args) throws Exception {
    rocket = new Rocket(args[0]);
    Orders.serve(new RocketSenders());
  }

  void createQueues() throws Exception {
    rocket.createTopic(name, queues);
  }

  Sender connect(int queue) {
    return body -> Rocket.requireSynced(rocket.producer.send(new Message(name, body)));
  }

  void readBack() throws Exception {
    opened.add(rocket.consume(name, receipts::note));
    receipts.await();
  }
}
