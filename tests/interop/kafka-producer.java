import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.*;
import java.util.concurrent.*;
import org.apache.kafka.clients.producer.*;
import org.apache.kafka.common.serialization.StringSerializer;

/** Uses Kafka's Java producer, and prints what it sees. kafka-producer.full.test.ts judges that. */
class Sender {
  public static void main(String[] args) throws Exception {
    var settings = new HashMap<String, Object>(Map.of("bootstrap.servers", args[1]));
    switch (args[0]) {
      case "retry" -> settings.put("batch.size", 0);
      case "schedule" -> settings.put("linger.ms", 60_000);
    }
    try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
      switch (args[0]) {
        case "retry" -> retry(producer);
        case "schedule" -> schedule(producer);
      }
    } catch (RuntimeException error) {
      System.out.println(error.getMessage());
    }
  }

  static void retry(Producer<String, String> producer) throws Exception {
    producer.send(new ProducerRecord<>("t", "0")).get();
    var sends = new ArrayList<Future<RecordMetadata>>();
    // The keys are long enough that no batch has room for a second message.
    for (int n = 1; n < 9; n++) sends.add(producer.send(new ProducerRecord<>("t", "k".repeat(200), "" + n)));
    for (var send : sends) System.out.println(send.get().offset());
  }

  /** One batch with a bad delay in it, and then a good one. */
  static void schedule(Producer<String, String> producer) throws Exception {
    for (var delays : List.of(List.of("1000", "soon"), List.of("3600000"))) {
      var sends = new ArrayList<Future<RecordMetadata>>();
      for (var delay : delays) {
        var record = new ProducerRecord<String, String>("__varve_delay", delay);
        record.headers().add("varve-topic", "t".getBytes(UTF_8)).add("varve-delay", delay.getBytes(UTF_8));
        sends.add(producer.send(record));
      }
      producer.flush();
      for (var send : sends) {
        try {
          System.out.println(send.get().offset());
        } catch (ExecutionException error) {
          System.out.println(error.getCause());
        }
      }
    }
  }
}
