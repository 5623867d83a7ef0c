import io.nats.client.Connection;
import io.nats.client.JetStreamOptions;
import io.nats.client.Nats;
import io.nats.client.api.OrderedConsumerConfiguration;
import io.nats.client.api.StorageType;
import io.nats.client.api.StreamConfiguration;
import java.time.Duration;

/**
 * NATS's Java client. The senders share one connection, as is its custom, so requests that are
 * ready together leave in one write. A queue is a stream. The argument is the port.
 */
class NatsSenders extends Senders {
  static final Duration PATIENCE = Duration.ofMinutes(1);
  static final JetStreamOptions OPTIONS = JetStreamOptions.builder().requestTimeout(PATIENCE).build();
  static Connection nats;

  public static void main(String[] args) throws Exception {
    nats = Nats.connect("nats://127.0.0.1:" + args[0]);
    Orders.serve(new NatsSenders());
  }

  void createQueues() throws Exception {
    var streams = nats.jetStreamManagement(OPTIONS);
    for (int queue = 0; queue < queues; queue++) {
      String stream = stream(queue);
      streams.addStream(
          StreamConfiguration.builder().name(stream).subjects(stream).storageType(StorageType.File).build());
      opened.add(() -> streams.deleteStream(stream));
    }
  }

  Sender connect(int queue) throws Exception {
    var jetStream = nats.jetStream(OPTIONS);
    String subject = stream(queue);
    return body -> jetStream.publish(subject, body);
  }

  void readBack() throws Exception {
    for (int queue = 0; queue < queues; queue++) {
      var stream = nats.getStreamContext(stream(queue), OPTIONS);
      long stored = stream.getStreamInfo().getStreamState().getMsgCount();
      try (var messages = stream.createOrderedConsumer(new OrderedConsumerConfiguration()).iterate()) {
        for (long read = 0; read < stored; read++) receipts.note(messages.nextMessage(PATIENCE).getData());
      }
    }
  }

  String stream(int queue) {
    return name + "-" + queue;
  }
}
