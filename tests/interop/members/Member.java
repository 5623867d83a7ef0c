import java.time.Duration;
import java.util.*;
import org.apache.kafka.clients.consumer.*;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.*;
import org.apache.kafka.common.serialization.StringDeserializer;

/** Takes an address, and settings as NAME=VALUE. */
class Member {
  public static void main(String[] args) {
    var settings = new HashMap<String, Object>(Map.of(
        "bootstrap.servers", args[0], "group.id", "g", "auto.offset.reset", "earliest",
        "enable.auto.commit", false, "heartbeat.interval.ms", 100, "fetch.max.wait.ms", 100));
    // By default a client that can reach no broker forgets its metadata, and a leader then joins again.
    settings.put("metadata.recovery.strategy", "none");
    for (var pair : List.of(args).subList(1, args.length)) settings.put(pair.split("=")[0], pair.split("=")[1]);
    var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer());
    var stop = new Thread(() -> {
      consumer.wakeup();
      synchronized (Member.class) {}
    });
    Runtime.getRuntime().addShutdownHook(stop);
    synchronized (Member.class) {
      try (consumer) {
        consume(consumer);
      } catch (WakeupException stopped) {
        // Closing leaves the group.
      } catch (FencedInstanceIdException error) {
        System.out.println("fenced");
      }
    }
  }

  static void consume(KafkaConsumer<String, String> consumer) {
    consumer.subscribe(List.of("t"), new ConsumerRebalanceListener() {
      public void onPartitionsAssigned(Collection<TopicPartition> partitions) {}

      public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
        System.out.println("revoked " + partitions.size());
      }

      public void onPartitionsLost(Collection<TopicPartition> partitions) {
        System.out.println("lost " + partitions.size());
      }
    });
    while (true) {
      var next = new HashMap<TopicPartition, OffsetAndMetadata>();
      for (var record : consumer.poll(Duration.ofMillis(100))) {
        System.out.println("read " + record.value());
        var offset = new OffsetAndMetadata(record.offset() + 1, Optional.of(7), "java");
        next.put(new TopicPartition("t", record.partition()), offset);
      }
      if (!next.isEmpty()) consumer.commitSync(next);
    }
  }
}
