import java.util.List;
import java.util.Map;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.params.XAddParams;

/** Jedis, with a connection for each sender. A queue is a stream. The argument is the port. */
class RedisSenders extends Senders {
  static final byte[] FIELD = {'v'};
  static int port;

  public static void main(String[] args) {
    port = Integer.parseInt(args[0]);
    Orders.serve(new RedisSenders());
  }

  Sender connect(int queue) {
    var redis = open();
    byte[] key = key(queue);
    var nextId = XAddParams.xAddParams();
    return body -> redis.xadd(key, nextId, Map.of(FIELD, body));
  }

  void readBack() {
    var redis = open();
    for (int queue = 0; queue < queues; queue++) {
      String after = "0";
      List<Object> page;
      do {
        page = redis.xrange(key(queue), ("(" + after).getBytes(), "+".getBytes(), 1000);
        for (var each : page) {
          var entry = (List<?>) each;
          after = new String((byte[]) entry.get(0));
          receipts.note((byte[]) ((List<?>) entry.get(1)).get(1));
        }
      } while (!page.isEmpty());
      // A stream is all in memory, which the next round can then use again.
      redis.del(key(queue));
    }
  }

  Jedis open() {
    var redis = new Jedis("127.0.0.1", port, 60_000);
    opened.add(redis);
    redis.ping();
    return redis;
  }

  byte[] key(int queue) {
    return (name + "." + queue).getBytes();
  }
}
