import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.region.policy.PolicyEntry;
import org.apache.activemq.broker.region.policy.PolicyMap;
import org.apache.activemq.command.ActiveMQQueue;

/** An ActiveMQ broker that speaks STOMP on a free loopback port, which it prints. It ends with its input. */
class StompActiveMq {
  public static void main(String[] args) throws Exception {
    var prioritized = new PolicyEntry();
    prioritized.setPrioritizedMessages(true);
    var policies = new PolicyMap();
    policies.put(new ActiveMQQueue("prioritized.>"), prioritized);

    var broker = new BrokerService();
    broker.setDataDirectory(args[0]);
    broker.setUseJmx(false);
    broker.setSchedulerSupport(true);
    broker.setDestinationPolicy(policies);
    var connector = broker.addConnector("stomp://127.0.0.1:0");
    broker.start();
    System.out.println("port " + connector.getServer().getSocketAddress().getPort());
    System.in.readAllBytes();
    Runtime.getRuntime().halt(0);
  }
}
