// Needs kcat and Java.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { kafkaClassPath, runWithKafka } from "@varve/bench";
import { beforeAll, expect, test } from "vitest";
import { passwordOf, securedServer } from "../../apps/server/test/access-support.ts";
import { run } from "../support/index.ts";

const MECHANISMS = ["SCRAM-SHA-256", "SCRAM-SHA-512", "PLAIN"];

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
  "kafka-topics connects by TLS and SCRAM, and only an admin creates",
  { timeout: 120_000 },
  async () => {
    const { server, caFile, directory } = await securedServer({ tls: true });
    const create = async (user: string) => {
      // Java does not read a properties file as UTF-8.
      await server.broker.users.update(user, { password: "plain ascii" });
      const config = join(directory, "client.properties");
      writeFileSync(
        config,
        [
          "security.protocol=SASL_SSL",
          "ssl.truststore.type=PEM",
          `ssl.truststore.location=${caFile}`,
          "sasl.mechanism=SCRAM-SHA-512",
          `sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required username="${user}" password="plain ascii";`,
        ].join("\n"),
      );
      const args = ["--bootstrap-server", server.address, "--command-config", config];
      return runWithKafka(
        "org.apache.kafka.tools.TopicCommand",
        [...args, "--create", "--topic", "orders"],
        ["-XX:TieredStopAtLevel=1", "-Xmx256m"],
      );
    };
    await expect(create("producer")).rejects.toMatchObject({
      output: expect.stringContaining("It takes the role admin"),
    });
    await create("admin");
    expect(server.broker.topics.list()).toMatchObject([{ name: "orders" }]);
  },
);
