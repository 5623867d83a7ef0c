import com.zaxxer.hikari.HikariDataSource;
import java.io.File;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.region.policy.PolicyEntry;
import org.apache.activemq.broker.region.policy.PolicyMap;
import org.apache.activemq.store.PersistenceAdapter;
import org.apache.activemq.store.jdbc.JDBCPersistenceAdapter;
import org.apache.activemq.store.kahadb.KahaDBPersistenceAdapter;

/**
 * ActiveMQ with everything off that a send does not need. It prints its port.
 *
 * <p>Arguments: a directory, and then {@code jdbc URL POOL_SIZE} or {@code kahadb CONCURRENT}.
 */
class ActiveMqBroker {
  public static void main(String[] args) throws Exception {
    boolean jdbc = args[1].equals("jdbc");
    boolean concurrent = !jdbc && Boolean.parseBoolean(args[2]);

    var policy = new PolicyEntry();
    policy.setProducerFlowControl(false);
    // Only a cached message is stored and dispatched concurrently.
    policy.setUseCache(concurrent);
    policy.setEnableAudit(false);
    policy.setExpireMessagesPeriod(0);
    var policies = new PolicyMap();
    policies.setDefaultEntry(policy);

    var broker = new BrokerService();
    broker.setDataDirectory(args[0]);
    broker.setPersistenceAdapter(
        jdbc ? jdbc(args[2], Integer.parseInt(args[3])) : kahaDb(args[0], concurrent));
    broker.setDestinationPolicy(policies);
    broker.setUseJmx(false);
    broker.setAdvisorySupport(false);
    var connector = broker.addConnector("tcp://127.0.0.1:0");
    broker.start();
    System.out.println("port " + connector.getServer().getSocketAddress().getPort());
    broker.waitUntilStopped();
  }

  static PersistenceAdapter jdbc(String url, int poolSize) {
    var pool = new HikariDataSource();
    pool.setJdbcUrl(url);
    pool.setMaximumPoolSize(poolSize);
    pool.setAutoCommit(false);

    var store = new JDBCPersistenceAdapter();
    store.setDataSource(pool);
    store.setUseLock(false);
    store.setCleanupPeriod(0);
    store.setEnableAudit(false);
    store.setChangeAutoCommitAllowed(false);
    return store;
  }

  /** It syncs its journal before each acknowledgement, as by default. */
  static PersistenceAdapter kahaDb(String directory, boolean concurrent) {
    var store = new KahaDBPersistenceAdapter();
    store.setDirectory(new File(directory, "kahadb"));
    store.setConcurrentStoreAndDispatchQueues(concurrent);
    // A sync of blocks that were written before has no metadata to commit.
    store.setPreallocationStrategy("zeros");
    store.setPreallocationScope("entire_journal_async");
    store.setIndexCacheSize(100_000);
    store.setIndexWriteBatchSize(10_000);
    return store;
  }
}
