import { join } from "node:path";
import { Child } from "../../harness/child.ts";
import { twoFreePorts } from "../../harness/ports.ts";
import { findProgram } from "../../harness/programs.ts";
import { MIB } from "../../harness/units.ts";
import { formatKafka, type KafkaConfig } from "../../peers/kafka.ts";
import { varveCommand } from "../../peers/varve.ts";
import { firstSend, type Installed } from "./first-send.ts";

export interface System {
  readonly name: string;
  /** Does all that comes before a first start, and is not timed. */
  install(directory: string): Promise<Installed>;
}

/** With these, the machine's own settings would add to a runtime's start. */
const WITHHELD = ["NODE_OPTIONS", "NODE_EXTRA_CA_CERTS", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"];

const DURABLE = { "log.flush.interval.messages": 1 };

/** The heap and the collector that `kafka-server-start.sh` gives it. */
export const STOCK_KAFKA: KafkaConfig = {
  name: "Kafka, as shipped",
  javaOptions: [
    "-Xms1g",
    "-Xmx1g",
    "-XX:+UseG1GC",
    "-XX:MaxGCPauseMillis=20",
    "-XX:InitiatingHeapOccupancyPercent=35",
    "-XX:MaxInlineLevel=15",
  ],
  properties: DURABLE,
};

export const TUNED_KAFKA: KafkaConfig = {
  name: "Kafka, tuned for this",
  // The heap grows only as it is needed, and this collector keeps the least beside it.
  javaOptions: ["-Xms32m", "-Xmx1g", "-XX:+UseSerialGC"],
  properties: {
    ...DURABLE,
    // Its buffer is 128 MiB of heap, whether or not a topic is compacted.
    "log.cleaner.dedupe.buffer.size": 2 * MIB,
    // A restarted broker may not register until its old session has run out: 9 s by default.
    "broker.session.timeout.ms": 1000,
    "broker.heartbeat.interval.ms": 100,
    // Recovery reads every segment from the last noted recovery point on. With the default of
    // 1 GiB no partition would have rolled, and it would read the whole log.
    "log.segment.bytes": 16 * MIB,
    "log.flush.offset.checkpoint.interval.ms": 250,
    "num.recovery.threads.per.data.dir": 2,
  },
};

export const VARVE: System = {
  name: "Varve",
  async install(directory) {
    const [port] = await twoFreePorts();
    const args = varveCommand(join(directory, "data"), String(port));
    return { port, launch: () => launch("Varve", process.execPath, args, directory) };
  },
};

export function kafka(config: KafkaConfig): System {
  return {
    name: config.name,
    async install(directory) {
      const { port, args } = await formatKafka(directory, config);
      const java = findProgram("java");
      return { port, launch: () => launch("Kafka", java, args, directory) };
    },
  };
}

/**
 * Runs Kafka once, and keeps the classes it loaded in `directory`, parsed and verified, as its own
 * container image does. The result starts from them, and refuses to start without.
 */
export async function withClassArchive(
  config: KafkaConfig,
  directory: string,
): Promise<KafkaConfig> {
  const archive = join(directory, "kafka.jsa");
  const adding = (...options: string[]): KafkaConfig => ({
    ...config,
    javaOptions: [...config.javaOptions, ...options],
  });
  const installed = await kafka(adding(`-XX:ArchiveClassesAtExit=${archive}`)).install(directory);
  await using child = installed.launch();
  await firstSend(child, { port: installed.port, name: "first", partitions: 1 }, "create");
  child.signal("SIGTERM");
  await child.until("it had stopped", 120_000, () =>
    Promise.resolve(child.process.exitCode ?? undefined),
  );
  return adding("-Xshare:on", `-XX:SharedArchiveFile=${archive}`);
}

function launch(name: string, program: string, args: readonly string[], cwd: string): Child {
  // `env` becomes the program, so the process that is measured is the broker.
  const withheld = WITHHELD.flatMap((variable) => ["-u", variable]);
  return new Child(name, "env", [...withheld, program, ...args], { cwd });
}
