import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.WakeupException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * Kafka's producer, and a consumer without a group. The argument is the port, and a tuning is
 * {@code LINGER_MS/REQUESTS_IN_FLIGHT}.
 */
class KafkaPaced extends Paced {
  static String address;
  KafkaProducer<byte[], byte[]> producer;
  String topic;

  public static void main(String[] args) {
    address = "127.0.0.1:" + args[0];
    Orders.serve(new KafkaPaced());
  }

  void open(String topic, String tuning, Consumer<byte[]> received) {
    this.topic = topic;
    Map<String, Object> sending = Map.of(
        "bootstrap.servers", address,
        "acks", "all",
        "enable.idempotence", false,
        "batch.size", 262_144,
        "linger.ms", tuning.split("/")[0],
        "max.in.flight.requests.per.connection", tuning.split("/")[1]);
    producer = new KafkaProducer<>(sending, new ByteArraySerializer(), new ByteArraySerializer());
    opened.add(producer);

    Map<String, Object> reading = Map.of("bootstrap.servers", address, "max.poll.records", 10_000);
    var consumer = new KafkaConsumer<>(reading, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    var partition = new TopicPartition(topic, 0);
    consumer.assign(List.of(partition));
    consumer.seek(partition, 0);
    opened.add(consumer::wakeup);
    new Thread(() -> {
      try (consumer) {
        while (true) for (var record : consumer.poll(Duration.ofSeconds(1))) received.accept(record.value());
      } catch (WakeupException roundOver) {
        // The only way out of the loop that is no failure.
      }
    }).start();
  }

  void send(List<byte[]> bodies) {
    for (byte[] body : bodies) {
      producer.send(new ProducerRecord<>(topic, 0, null, body), (stored, error) -> {
        if (error != null) Orders.fail(error);
        acknowledged.incrementAndGet();
      });
    }
  }
}
