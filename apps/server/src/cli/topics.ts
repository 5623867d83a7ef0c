import { type Command, InvalidArgumentError } from "commander";
import { counted, table } from "../text/terminal.ts";
import { wholeNumber } from "./arguments.ts";
import { type ClientFlags, addClientOptions, withClient } from "./client-options.ts";
import { print } from "./output.ts";

type Config = Readonly<Record<string, string>>;

interface CreateFlags extends ClientFlags {
  readonly partitions?: number;
  readonly set?: Config;
}

export function define(command: Command): void {
  command.description("Creates and lists topics.");
  const creating = command
    .command("create")
    .description("create a topic")
    .argument("<topic>", "1 to 249 letters, digits, dots, underscores and hyphens")
    .option("--partitions <count>", "default: the server's default-partitions", wholeNumber(1))
    .option("--set <name=value>", "a setting such as max.message.bytes; may be repeated", addPair);
  addClientOptions(creating, "print the topic as JSON").action(create);
  const listing = command.command("list").description("list the topics");
  addClientOptions(listing, "print a JSON array").action(list);
}

async function create(name: string, flags: CreateFlags): Promise<void> {
  const options = { partitions: flags.partitions, config: flags.set };
  const topic = await withClient(flags, (client) => client.topics.create(name, options));
  const created = `Created ${topic.name} with ${counted(topic.partitions, "partition")}.`;
  await print(`${flags.json ? JSON.stringify(topic) : created}\n`);
}

async function list(flags: ClientFlags): Promise<void> {
  const topics = await withClient(flags, (client) => client.topics.list());
  const rows = topics.map(({ name, partitions }) => [name, String(partitions)]);
  await print(
    flags.json ? `${JSON.stringify(topics)}\n` : table([["TOPIC", "PARTITIONS"], ...rows]),
  );
}

function addPair(pair: string, earlier: Config | undefined): Config {
  const [, name, value] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
  if (name !== undefined && value !== undefined) return { ...earlier, [name]: value };
  throw new InvalidArgumentError("Give NAME=VALUE, like max.message.bytes=1048576.");
}
