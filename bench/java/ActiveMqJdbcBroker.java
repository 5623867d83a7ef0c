import com.zaxxer.hikari.HikariDataSource;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.region.policy.PolicyEntry;
import org.apache.activemq.broker.region.policy.PolicyMap;
import org.apache.activemq.store.jdbc.JDBCPersistenceAdapter;

/**
 * ActiveMQ on its JDBC store, with everything off that a send does not need. It prints its port.
 *
 * <p>Arguments: a directory, the JDBC URL, and the size of the pool of connections.
 */
class ActiveMqJdbcBroker {
  public static void main(String[] args) throws Exception {
    var pool = new HikariDataSource();
    pool.setJdbcUrl(args[1]);
    pool.setMaximumPoolSize(Integer.parseInt(args[2]));
    pool.setAutoCommit(false);

    var store = new JDBCPersistenceAdapter();
    store.setDataSource(pool);
    store.setUseLock(false);
    store.setCleanupPeriod(0);
    store.setEnableAudit(false);
    store.setChangeAutoCommitAllowed(false);

    var policy = new PolicyEntry();
    policy.setProducerFlowControl(false);
    policy.setUseCache(false);
    policy.setEnableAudit(false);
    policy.setExpireMessagesPeriod(0);
    var policies = new PolicyMap();
    policies.setDefaultEntry(policy);

    var broker = new BrokerService();
    broker.setDataDirectory(args[0]);
    broker.setPersistenceAdapter(store);
    broker.setDestinationPolicy(policies);
    broker.setUseJmx(false);
    broker.setAdvisorySupport(false);
    var connector = broker.addConnector("tcp://127.0.0.1:0");
    broker.start();
    System.out.println("port " + connector.getServer().getSocketAddress().getPort());
    broker.waitUntilStopped();
  }
}
