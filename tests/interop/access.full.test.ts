// Needs kcat and Java.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { kafkaClassPath, runWithKafka } from "@varve/bench";
import { connect } from "@varve/client";
import { beforeAll, expect, test } from "vitest";
import {
  passwordOf,
  securedServer,
  writeCertificates,
} from "../../apps/server/test/access-support.ts";
import { collect, run, scratchDirectory, ServerProcess } from "../support/index.ts";

const MECHANISMS = ["SCRAM-SHA-256", "SCRAM-SHA-512", "PLAIN"];
const RECORDS = 20_000;

// The first run downloads the jars.
beforeAll(() => kafkaClassPath(), 600_000);

async function withKcat(mechanism: string) {
  const secured = await securedServer({ tls: true });
  const kcat = (user: string, args: string, { input = "", password = passwordOf(user) } = {}) => {
    const settings = {
      "security.protocol": "SASL_SSL",
      "ssl.ca.location": secured.caFile,
      "sasl.mechanism": mechanism,
      "sasl.username": user,
      "sasl.password": password,
    };
    const flags = Object.entries(settings).flatMap((setting) => ["-X", setting.join("=")]);
    return run(["kcat", "-b", secured.server.address, ...flags, ...args.split(" ")], { input });
  };
  return { ...secured, kcat };
}

const DONE = { code: 0, stderr: "" };
const refused = (says: RegExp) => ({ code: 1, stderr: expect.stringMatching(says) });

test.for(MECHANISMS)(
  "kcat connects by TLS and %s, and is held to its rights",
  async (mechanism) => {
    const { kcat } = await withKcat(mechanism);
    expect(await kcat("producer", "-P -t orders -z lz4", { input: "one\ntwo\n" })).toMatchObject(
      DONE,
    );
    expect(String((await kcat("consumer", "-Ceq -t orders")).stdout)).toBe("one\ntwo\n");

    expect(await kcat("consumer", "-P -t orders", { input: "three\n" })).toMatchObject(
      refused(/Topic authorization failed/),
    );
    expect(await kcat("stranger", "-Ce -t orders")).toMatchObject(
      refused(/Topic authorization failed/),
    );
    expect(String((await kcat("stranger", "-L")).stdout)).toContain(" 0 topics");
    expect(await kcat("admin", "-L -m 1", { password: "not the password" })).toMatchObject(
      refused(/name or the password is wrong/),
    );
  },
);

test("kcat schedules only for the topics that it may produce to", async () => {
  const { kcat, server } = await withKcat("SCRAM-SHA-512");
  const schedule = (topic: string) =>
    kcat("producer", `-P -t __varve_delay -z gzip -H varve-topic=${topic} -H varve-delay=3600000`, {
      input: `${"v".repeat(500)}\n`,
    });
  expect(await schedule("orders")).toMatchObject(DONE);
  expect(await schedule("other")).toMatchObject(refused(/Topic authorization failed/));
  expect((await server.broker.timers.list()).items).toMatchObject([{ topic: "orders" }]);
});

test(
  "Kafka's topic and perf tools reach a server process by TLS and SCRAM, and only an admin creates",
  { timeout: 180_000 },
  async () => {
    const directory = scratchDirectory();
    const { ca, caFile, tlsCert, tlsKey } = await writeCertificates(directory);
    const flags = ["--tls-cert", tlsCert, "--tls-key", tlsKey, "--first-rebalance-delay=0s"];
    await using server = await ServerProcess.start({ flags });
    // Java does not read a properties file as UTF-8.
    const password = "plain ascii";
    {
      await using anyone = await connect(server.address, { tls: { ca } });
      await anyone.users.create("admin", { role: "admin", password });
    }
    await using admin = await connect(server.address, { tls: { ca }, user: "admin", password });
    await admin.users.create("shop", { produce: ["orders"], consume: ["orders"], password });

    const tool = (user: string, main: string, args: string) => {
      const config = join(directory, "client.properties");
      writeFileSync(
        config,
        [
          "security.protocol=SASL_SSL",
          "ssl.truststore.type=PEM",
          `ssl.truststore.location=${caFile}`,
          "sasl.mechanism=SCRAM-SHA-512",
          `sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required username="${user}" password="${password}";`,
        ].join("\n"),
      );
      const where = ["--bootstrap-server", server.address, "--command-config", config];
      return runWithKafka(
        `org.apache.kafka.tools.${main}`,
        [...where, "--topic", "orders", ...args.split(" ")],
        ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx256m"],
      );
    };
    await expect(tool("shop", "TopicCommand", "--create")).rejects.toMatchObject({
      output: expect.stringContaining("It takes the role admin"),
    });
    await tool("admin", "TopicCommand", "--create --partitions 3");

    const count = `--num-records ${RECORDS}`;
    expect(
      await tool("shop", "ProducerPerformance", `${count} --record-size 100 --throughput -1`),
    ).toContain(`${RECORDS} records sent`);
    const report = await tool(
      "shop",
      "ConsumerPerformance",
      `${count} --group perf --timeout 60000`,
    );
    expect(report.trim().split("\n").at(-1)!.split(", ")[4]).toBe(`${RECORDS}`);
    expect(await collect(admin.read("orders"))).toHaveLength(RECORDS);
    expect(await admin.offsets.describe("orders", "perf")).toMatchObject({ lag: 0 });
  },
);
