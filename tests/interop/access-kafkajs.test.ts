import kafkajs from "kafkajs";
import { expect, onTestFinished, test } from "vitest";
import { passwordOf, securedServer } from "../../apps/server/test/access-support.ts";

const { Kafka, logLevel, Partitioners } = kafkajs;

test.for(["plain", "scram-sha-256", "scram-sha-512"] as const)(
  "KafkaJS logs in over TLS with %s",
  async (mechanism) => {
    const { server, ca } = await securedServer({ tls: true });
    const producerWith = async (password: string) => {
      const producer = new Kafka({
        brokers: [server.address],
        ssl: { ca },
        sasl: { mechanism, username: "producer", password } as never,
        retry: { retries: 0 },
        logLevel: logLevel.NOTHING,
      }).producer({ createPartitioner: Partitioners.DefaultPartitioner });
      onTestFinished(() => producer.disconnect());
      await producer.connect();
      return producer;
    };
    await expect(producerWith("not the password")).rejects.toThrow(/name or the password is wrong/);

    const producer = await producerWith(passwordOf("producer"));
    const messages = [{ value: "v" }];
    expect(await producer.send({ topic: "orders", messages })).toMatchObject([{ baseOffset: "0" }]);
    await expect(producer.send({ topic: "other", messages })).rejects.toMatchObject({
      cause: { type: "TOPIC_AUTHORIZATION_FAILED" },
    });
  },
);
