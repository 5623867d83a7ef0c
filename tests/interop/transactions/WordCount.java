import java.util.*;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.*;
import org.apache.kafka.streams.kstream.*;
import org.apache.kafka.streams.state.Stores;

/** Takes an address and a directory. Counts the words of `lines` into `counts`, each step of a count once. */
class WordCount {
  public static void main(String[] args) {
    var settings = new Properties();
    settings.putAll(Map.of(
        "bootstrap.servers", args[0], "state.dir", args[1], "application.id", "words",
        "processing.guarantee", "exactly_once_v2", "commit.interval.ms", 500, "statestore.cache.max.bytes", 0,
        "default.key.serde", Serdes.StringSerde.class, "default.value.serde", Serdes.StringSerde.class,
        "group.instance.id", "only", "heartbeat.interval.ms", 200));
    var builder = new StreamsBuilder();
    builder.<String, String>stream("lines")
        .flatMapValues(line -> List.of(line.split(" ")))
        .groupBy((key, word) -> word)
        .count(Materialized.as(Stores.inMemoryKeyValueStore("count")))
        .toStream()
        .mapValues(count -> count.toString())
        .to("counts");
    new KafkaStreams(builder.build(), settings).start();
  }
}
