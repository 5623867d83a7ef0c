import java.util.Map;
import java.util.function.Consumer;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.consumer.listener.ConsumeConcurrentlyStatus;
import org.apache.rocketmq.client.consumer.listener.MessageListenerConcurrently;
import org.apache.rocketmq.client.exception.MQClientException;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.client.producer.SendResult;
import org.apache.rocketmq.client.producer.SendStatus;
import org.apache.rocketmq.common.consumer.ConsumeFromWhere;

/** RocketMQ's client: a producer, and the topics and consumers that go with it. */
class Rocket {
  final DefaultMQProducer producer = new DefaultMQProducer("producer");

  Rocket(String nameServer) throws Exception {
    producer.setNamesrvAddr(nameServer);
    producer.setSendMsgTimeout(60_000);
    producer.setRetryTimesWhenSendFailed(0);
    producer.setRetryTimesWhenSendAsyncFailed(0);
    producer.start();
  }

  /** The name server learns of a topic, or of a broker that was paused, a moment later. */
  void createTopic(String topic, int queues) throws Exception {
    for (int attempt = 1; ; attempt++) {
      try {
        producer.createTopic("TBW102", topic, queues, Map.of());
        producer.fetchPublishMessageQueues(topic);
        return;
      } catch (MQClientException notYet) {
        if (attempt == 600) throw notYet;
        Thread.sleep(100);
      }
    }
  }

  /** Not yet started. It reads from the topic's start, by long polling. */
  DefaultMQPushConsumer consumerOf(String topic) throws Exception {
    var consumer = new DefaultMQPushConsumer(topic);
    consumer.setNamesrvAddr(producer.getNamesrvAddr());
    consumer.setConsumeFromWhere(ConsumeFromWhere.CONSUME_FROM_FIRST_OFFSET);
    consumer.setPullBatchSize(1024);
    consumer.setPullBatchSizeInBytes(4 << 20);
    consumer.setPullThresholdForQueue(10_000);
    consumer.setConsumeConcurrentlyMaxSpan(65_535);
    consumer.subscribe(topic, "*");
    return consumer;
  }

  AutoCloseable consume(String topic, Consumer<byte[]> handler) throws Exception {
    var consumer = consumerOf(topic);
    consumer.setConsumeMessageBatchMaxSize(1024);
    consumer.setConsumeThreadMin(1);
    consumer.setConsumeThreadMax(1);
    consumer.registerMessageListener((MessageListenerConcurrently) (messages, context) -> {
      for (var message : messages) handler.accept(message.getBody());
      return ConsumeConcurrentlyStatus.CONSUME_SUCCESS;
    });
    consumer.start();
    return consumer::shutdown;
  }

  /** A sync that timed out is a status, and no exception. */
  static void requireSynced(SendResult result) {
    if (result.getSendStatus() != SendStatus.SEND_OK) Orders.fail(new Error("A send ended as " + result));
  }
}
