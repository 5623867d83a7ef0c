import type { TopicDetails } from "@varve/client";
import { type Command, InvalidArgumentError } from "commander";
import { nearest } from "../config/nearest.ts";
import { ServerError, messageOf } from "../errors.ts";
import { counted, table } from "../text/terminal.ts";
import { wholeNumber } from "./arguments.ts";
import { type ClientFlags, addClientOptions, withClient } from "./client-options.ts";
import { jsonLine, print, report } from "./output.ts";

type Config = Readonly<Record<string, string>>;

interface Flags extends ClientFlags {
  readonly partitions?: number;
  readonly config?: Config;
  readonly reset?: readonly string[];
}

const SETTING = "a setting such as retention.ms; may be repeated";

export function define(command: Command): void {
  command.description("Creates, shows, changes and deletes topics.");
  const add = (name: string, about: string, json: string): Command =>
    addClientOptions(command.command(name).description(about), json);

  add("create", "create a topic", "print the topic as JSON")
    .argument("<topic>", "1 to 249 letters, digits, dots, underscores and hyphens")
    .option("--partitions <count>", "default: the server's default-partitions", wholeNumber(1))
    .option("--config <name=value>", SETTING, addPair)
    .action(create);
  add("list", "list the topics", "print a JSON array").action(list);
  add("describe", "show a topic's offsets and settings", "print them as JSON")
    .argument("<topic>")
    .action(describe);
  add("alter", "change a topic's settings, or add partitions", "print the topic as JSON")
    .argument("<topic>")
    .option("--partitions <count>", "the new total; keys may then land elsewhere", wholeNumber(1))
    .option("--config <name=value>", SETTING, addPair)
    .option("--reset <name>", "bring back a setting's default; may be repeated", addName)
    .action(alter);
  add("purge", "discard a topic's messages, for good", "print the result as JSON")
    .argument("<topic>")
    .action(purge);
  add("delete", "discard a topic and its messages, for good", "print the result as JSON")
    .argument("<topic>")
    .action(remove);
}

async function create(name: string, flags: Flags): Promise<void> {
  const options = { partitions: flags.partitions, config: flags.config };
  const topic = await withClient(flags, (client) => client.topics.create(name, options));
  await report(flags, topic, [`Created ${name} with ${counted(topic.partitions, "partition")}.`]);
}

async function list(flags: ClientFlags): Promise<void> {
  const topics = await withClient(flags, (client) => client.topics.list());
  const rows = topics.map(({ name, partitions }) => [name, String(partitions)]);
  await print(flags.json ? jsonLine(topics) : table([["TOPIC", "PARTITIONS"], ...rows]));
}

async function describe(name: string, flags: ClientFlags): Promise<void> {
  const topic = await withClient(flags, (client) => client.topics.describe(name));
  await print(flags.json ? jsonLine(topic) : tablesOf(topic));
}

async function alter(name: string, flags: Flags, command: Command): Promise<void> {
  const { partitions, config = {}, reset = [] } = flags;
  const both = reset.find((setting) => Object.hasOwn(config, setting));
  if (both !== undefined) command.error(`error: ${both} is in both --config and --reset`);
  const changes = { ...config, ...Object.fromEntries(reset.map((setting) => [setting, null])) };
  const configures = Object.keys(changes).length > 0;
  if (!configures && partitions === undefined) {
    command.error("error: give --config, --reset or --partitions");
  }

  const topic = await withClient(flags, async ({ topics }) => {
    const { partitions: now, ...before } = await topics.describe(name);
    const known = Object.keys({ ...before.config, ...before.defaults });
    const unknown = reset.find((setting) => !known.includes(setting));
    if (unknown !== undefined) {
      const meant = nearest(unknown, known).name;
      command.error(
        `error: a topic has no setting ${JSON.stringify(unknown)}; the nearest is ${meant}`,
      );
    }
    if (partitions !== undefined && partitions < now) {
      command.error(
        `error: topic ${name} has ${counted(now, "partition")}, and can only gain more`,
      );
    }
    // Partitions cannot be taken back, so they come last.
    if (configures) await topics.configure(name, changes);
    if (partitions !== undefined && partitions > now) {
      await topics.addPartitions(name, partitions).catch((cause: unknown) => {
        if (!configures) throw cause;
        const message = `The settings were changed, and adding partitions failed. ${messageOf(cause)}`;
        throw new ServerError("SERVER_PARTLY_DONE", message, { cause });
      });
    }
    return topics.describe(name);
  });
  const given = Object.entries(topic.config).map(([setting, value]) => `${setting}=${value}`);
  await report(flags, topic, [
    `${name} now has ${counted(topic.partitions, "partition")}, and ${given.join(", ") || "the default settings"}.`,
  ]);
}

async function purge(name: string, flags: ClientFlags): Promise<void> {
  await withClient(flags, (client) => client.topics.purge(name));
  await report(flags, { name, purged: true }, [`Purged ${name}.`]);
}

async function remove(name: string, flags: ClientFlags): Promise<void> {
  await withClient(flags, (client) => client.topics.delete(name));
  await report(flags, { name, deleted: true }, [`Deleted ${name}.`]);
}

function tablesOf({ offsets, config, defaults }: TopicDetails): string {
  const partitions = offsets.map(({ partition, start, end }) =>
    [partition, start, end].map(String),
  );
  const settings = [
    ...Object.entries(config).map(([name, value]) => [name, value, "topic"]),
    ...Object.entries(defaults).map(([name, value]) => [name, value ?? "", "default"]),
  ];
  return [
    table([["PARTITION", "START", "END"], ...partitions]),
    table([["SETTING", "VALUE", "FROM"], ...settings]),
  ].join("\n");
}

function addPair(pair: string, earlier: Config | undefined): Config {
  const [, name, value] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
  if (name !== undefined && value !== undefined) return { ...earlier, [name.trim()]: value };
  throw new InvalidArgumentError("Give NAME=VALUE, like retention.ms=3600000.");
}

function addName(name: string, earlier: readonly string[] = []): string[] {
  return [...earlier, name];
}
