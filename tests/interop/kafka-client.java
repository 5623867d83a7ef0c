import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.*;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.*;
import org.apache.kafka.clients.consumer.*;
import org.apache.kafka.clients.producer.*;
import org.apache.kafka.common.*;
import org.apache.kafka.common.serialization.*;

/** Uses Kafka's Java client, and prints what it sees. kafka-java.full.test.ts judges that. */
class Client {
  static String address;

  public static void main(String[] args) throws Exception {
    address = args[0];
    for (var codec : List.of("none", "gzip", "snappy", "lz4", "zstd")) send(codec);
    try (var consumer = new KafkaConsumer<>(settings("fetch.max.wait.ms", 10, "auto.offset.reset", "none"),
        new StringDeserializer(), new StringDeserializer())) {
      for (var topic : List.of("none", "gzip", "snappy", "lz4", "zstd")) {
        for (var record : readAll(consumer, topic)) {
          var header = new String(record.headers().lastHeader("from").value(), UTF_8);
          say(topic, record.offset(), record.timestamp(), record.key(), record.value(), header);
        }
        var partition = new TopicPartition(topic, 0);
        say("by-time", consumer.offsetsForTimes(Map.of(partition, 1001L)).get(partition).offset());
      }
      for (var record : readAll(consumer, "compacted")) {
        say("compacted", record.offset(), record.key(), record.value());
      }
      var compacted = new TopicPartition("compacted", 0);
      say("position", consumer.position(compacted));
      consumer.seek(compacted, 100);
      try {
        consumer.poll(Duration.ofSeconds(20));
      } catch (OffsetOutOfRangeException error) {
        say("refused", error.getClass().getSimpleName());
      }
    }
    administer();
  }

  static void send(String codec) throws Exception {
    var settings = settings("compression.type", codec);
    try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
      for (int n = 0; n < 3; n++) {
        var record = new ProducerRecord<>(codec, 0, 1000L + n, "k" + n, n == 2 ? null : "v" + n);
        record.headers().add("from", "java".getBytes(UTF_8));
        producer.send(record);
      }
    }
  }

  static List<ConsumerRecord<String, String>> readAll(KafkaConsumer<String, String> consumer, String topic) {
    var partition = new TopicPartition(topic, 0);
    consumer.assign(List.of(partition));
    consumer.seekToBeginning(List.of(partition));
    long end = consumer.endOffsets(List.of(partition)).get(partition);
    var records = new ArrayList<ConsumerRecord<String, String>>();
    for (int polls = 0; polls < 200 && consumer.position(partition) < end; polls++) {
      consumer.poll(Duration.ofMillis(100)).forEach(records::add);
    }
    return records;
  }

  static void administer() throws Exception {
    try (var admin = Admin.create(settings())) {
      var latest = new TopicPartition("gzip", 0);
      say("max-time", admin.listOffsets(Map.of(latest, OffsetSpec.maxTimestamp())).partitionResult(latest).get().offset());
      var created = admin.createTopics(List.of(new NewTopic("by-id", 1, (short) 1)));
      say("default", created.config("by-id").get().get("cleanup.policy").value());
      var id = TopicCollection.ofTopicIds(List.of(created.topicId("by-id").get()));
      admin.deleteTopics(id).all().get();
      try {
        admin.deleteTopics(id).all().get();
      } catch (ExecutionException error) {
        say("refused", error.getCause().getClass().getSimpleName());
      }
    }
  }

  static Map<String, Object> settings(Object... pairs) {
    var settings = new HashMap<String, Object>(Map.of("bootstrap.servers", address));
    for (int i = 0; i < pairs.length; i += 2) settings.put((String) pairs[i], pairs[i + 1]);
    return settings;
  }

  static void say(Object... words) {
    System.out.println(String.join(" ", Arrays.stream(words).map(String::valueOf).toList()));
  }
}
