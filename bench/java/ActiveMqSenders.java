import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Session;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;
import java.sql.DriverManager;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.command.Message;
import org.apache.activemq.openwire.OpenWireFormat;
import org.apache.activemq.util.ByteSequence;

/**
 * Senders that each have a connection, and wait for each persistent message. It stays up between
 * rounds, so that its code is compiled, and takes two orders on its input:
 *
 * <p>{@code send NAME PORT QUEUES MESSAGES} prints {@code sent NAME NANOSECONDS}. {@code check NAME}
 * prints {@code checked NAME COUNT}: the messages in the table, each whole and none twice.
 *
 * <p>Arguments: the JDBC URL, the number of senders, and a message's bytes.
 */
class ActiveMqSenders {
  static byte[] noise;

  public static void main(String[] args) throws Exception {
    int senders = Integer.parseInt(args[1]);
    noise = new byte[Integer.parseInt(args[2])];
    new Random().nextBytes(noise);
    var threads = Executors.newFixedThreadPool(senders);
    var input = new BufferedReader(new InputStreamReader(System.in));
    try {
      for (String line; (line = input.readLine()) != null; ) {
        var words = line.split(" ");
        System.out.println(
            words[0].equals("send")
                ? "sent " + words[1] + " " + send(threads, senders, words)
                : "checked " + words[1] + " " + check(args[0], words[1]));
      }
    } finally {
      threads.shutdownNow();
    }
  }

  static byte[] payload(int number) {
    return ByteBuffer.wrap(noise.clone()).putInt(0, number).array();
  }

  static long send(ExecutorService threads, int senders, String[] order) throws Exception {
    var factory = new ActiveMQConnectionFactory("tcp://127.0.0.1:" + order[2]);
    factory.setAlwaysSyncSend(true);
    factory.setCopyMessageOnSend(false);
    factory.setWatchTopicAdvisories(false);
    int queues = Integer.parseInt(order[3]);
    int each = Integer.parseInt(order[4]) / senders;
    var connections = new ArrayList<Connection>();
    var tasks = new ArrayList<Callable<Void>>();
    for (int sender = 0; sender < senders; sender++) {
      var connection = factory.createConnection();
      connections.add(connection);
      var session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
      var producer = session.createProducer(session.createQueue(order[1] + "." + sender % queues));
      producer.setDeliveryMode(DeliveryMode.PERSISTENT);
      int first = sender * each;
      tasks.add(
          () -> {
            for (int number = first; number < first + each; number++) {
              var message = session.createBytesMessage();
              message.writeBytes(payload(number));
              producer.send(message);
            }
            return null;
          });
    }
    long start = System.nanoTime();
    for (var done : threads.invokeAll(tasks)) done.get();
    long nanoseconds = System.nanoTime() - start;
    for (var connection : connections) connection.close();
    return nanoseconds;
  }

  static int check(String url, String name) throws Exception {
    var seen = new BitSet();
    var format = new OpenWireFormat();
    try (var database = DriverManager.getConnection(url);
        var query = database.prepareStatement("SELECT msg FROM activemq_msgs WHERE container LIKE ?")) {
      query.setString(1, "queue://" + name + ".%");
      for (var rows = query.executeQuery(); rows.next(); ) {
        var content = ((Message) format.unmarshal(new ByteSequence(rows.getBytes(1)))).getContent();
        var body = Arrays.copyOfRange(content.data, content.offset, content.offset + content.length);
        int number = ByteBuffer.wrap(body).getInt();
        if (seen.get(number) || !Arrays.equals(body, payload(number)))
          throw new IllegalStateException("Message " + number + " is changed, or there twice");
        seen.set(number);
      }
    }
    return seen.cardinality();
  }
}
