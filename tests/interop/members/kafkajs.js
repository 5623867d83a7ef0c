import kafkajs from "kafkajs";

const retry = { retries: 100, initialRetryTime: 50, maxRetryTime: 200 };
const kafka = new kafkajs.Kafka({ brokers: [process.argv[2]], retry });
const consumer = kafka.consumer({ groupId: "g", heartbeatInterval: 100, maxWaitTimeInMs: 100 });
process.on("SIGTERM", () => void consumer.disconnect());
await consumer.subscribe({ topics: ["t"], fromBeginning: true });
await consumer.run({
  eachMessage: async ({ message }) => console.log(`read ${message.value.toString()}`),
});
