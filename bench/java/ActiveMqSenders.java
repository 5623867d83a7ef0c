import jakarta.jms.BytesMessage;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Session;
import java.sql.DriverManager;
import java.util.Arrays;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.command.Message;
import org.apache.activemq.openwire.OpenWireFormat;
import org.apache.activemq.util.ByteSequence;

/**
 * ActiveMQ's client over OpenWire, with a connection for each sender.
 *
 * <p>Arguments: the port, and the JDBC URL if messages are to be read back from the store's table.
 */
class ActiveMqSenders extends Senders {
  final ActiveMQConnectionFactory factory;
  final String databaseUrl;

  public static void main(String[] args) {
    Orders.serve(new ActiveMqSenders(args[0], args.length > 1 ? args[1] : null));
  }

  ActiveMqSenders(String port, String databaseUrl) {
    this.databaseUrl = databaseUrl;
    factory = new ActiveMQConnectionFactory("tcp://127.0.0.1:" + port);
    factory.setAlwaysSyncSend(true);
    factory.setCopyMessageOnSend(false);
    factory.setWatchTopicAdvisories(false);
  }

  Sender connect(int queue) throws Exception {
    var session = session(Session.AUTO_ACKNOWLEDGE);
    var producer = session.createProducer(session.createQueue(name + "." + queue));
    producer.setDeliveryMode(DeliveryMode.PERSISTENT);
    return body -> {
      var message = session.createBytesMessage();
      message.writeBytes(body);
      producer.send(message);
    };
  }

  void readBack() throws Exception {
    if (databaseUrl == null) consume();
    else readTable();
  }

  Session session(int acknowledgement) throws JMSException {
    var connection = factory.createConnection();
    opened.add(connection);
    connection.start();
    return connection.createSession(acknowledgement);
  }

  /**
   * In transactions, since each acknowledgement would otherwise wait for a sync. They are short: a
   * queue hands out no more than its page of 200 until some are committed.
   */
  void consume() throws Exception {
    var session = session(Session.SESSION_TRANSACTED);
    var consumer = session.createConsumer(session.createQueue(name + ".*"));
    while (receipts.count() < receipts.expected && consumer.receive(60_000) instanceof BytesMessage message) {
      receipts.note(message.getBody(byte[].class));
      if (receipts.count() % 100 == 0) session.commit();
    }
    session.commit();
  }

  void readTable() throws Exception {
    var format = new OpenWireFormat();
    try (var database = DriverManager.getConnection(databaseUrl);
        var query = database.prepareStatement("SELECT msg FROM activemq_msgs WHERE container LIKE ?")) {
      query.setString(1, "queue://" + name + ".%");
      for (var rows = query.executeQuery(); rows.next(); ) {
        var content = ((Message) format.unmarshal(new ByteSequence(rows.getBytes(1)))).getContent();
        receipts.note(Arrays.copyOfRange(content.data, content.offset, content.offset + content.length));
      }
    }
  }
}
