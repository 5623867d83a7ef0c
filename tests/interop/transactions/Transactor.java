import java.time.Duration;
import java.util.*;
import org.apache.kafka.clients.consumer.*;
import org.apache.kafka.clients.producer.*;
import org.apache.kafka.common.*;
import org.apache.kafka.common.serialization.*;

/** Takes an address, and plays the script that transactions-support.ts describes. */
class Transactor {
  static final TopicPartition FIRST = new TopicPartition("t", 0);

  public static void main(String[] args) throws Exception {
    var settings = Map.<String, Object>of("bootstrap.servers", args[0], "group.id", "g",
        "isolation.level", "read_committed", "enable.auto.commit", false, "fetch.max.wait.ms", 50);
    try (var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer());
        var first = producer(args[0])) {
      begin(first, "committed");
      first.sendOffsetsToTransaction(Map.of(FIRST, new OffsetAndMetadata(1)), consumer.groupMetadata());
      first.commitTransaction();
      begin(first, "aborted");
      first.sendOffsetsToTransaction(Map.of(FIRST, new OffsetAndMetadata(2)), consumer.groupMetadata());
      first.abortTransaction();
      begin(first, "zombie");
      try (var second = producer(args[0])) {
        try {
          first.commitTransaction();
        } catch (KafkaException fenced) {
          System.out.println(fenced.getClass().getSimpleName().equals("ProducerFencedException") ? "fenced" : fenced);
        }
        begin(second, "last");
        second.commitTransaction();
      }
      consumer.assign(List.of(FIRST));
      consumer.seek(FIRST, 0);
      for (long end = consumer.endOffsets(List.of(FIRST)).get(FIRST); consumer.position(FIRST) < end; )
        for (var record : consumer.poll(Duration.ofMillis(50))) System.out.println("read " + record.value());
    }
  }

  static Producer<String, String> producer(String address) {
    var settings = Map.<String, Object>of("bootstrap.servers", address, "transactional.id", "p");
    var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
    producer.initTransactions();
    return producer;
  }

  static void begin(Producer<String, String> producer, String value) {
    producer.beginTransaction();
    for (int partition : List.of(0, 1)) producer.send(new ProducerRecord<>("t", partition, null, value));
    producer.flush();
  }
}
