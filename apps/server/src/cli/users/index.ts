import { randomBytes } from "node:crypto";
import type { Role, User } from "@varve/client";
import { type Command, Option } from "commander";
import { table } from "../../text/terminal.ts";
import { jsonLine, print, report } from "../output.ts";
import { newPasswordOf } from "../password.ts";
import { type ReachFlags, addReachOptions, userNamed, withUsersOf } from "./reach.ts";
import { defineTokens, tokenTable } from "./tokens.ts";

interface Flags extends ReachFlags {
  readonly role?: Role;
  readonly produce?: readonly string[];
  readonly consume?: readonly string[];
  readonly newPasswordFile?: string;
  readonly generatePassword?: boolean;
  readonly evenIfLast?: boolean;
}

const PATTERNS = "topics, with * for any characters; parted by commas, or repeated";

export function define(command: Command): void {
  command.description(
    "Creates, shows, changes and deletes users. Once there is one, every client has to log in.",
  );
  const add = (name: string, about: string, json = "print the user as JSON"): Command =>
    addReachOptions(command.command(name).description(about), json);

  withPassword(withRights(add("create", "create a user; the first must be an admin")))
    .argument("<user>", "1 to 64 letters, digits, dots, underscores, hyphens and @")
    .action(create);
  add("list", "list the users", "print a JSON array").action(list);
  add("describe", "show a user's rights and tokens").argument("<user>").action(describe);
  withRights(add("alter", "replace a user's role or patterns; '' gives none"))
    .argument("<user>")
    .action(alter);
  withPassword(add("password", "set a user's password, and end its logins"))
    .argument("<user>")
    .action(setPassword);
  add("delete", "delete a user, with its tokens", "print the result as JSON")
    .argument("<user>")
    .option("--even-if-last", "with --data-dir: leave no users, and so no login")
    .action(remove);
  defineTokens(command.command("token"));
}

function withRights(command: Command): Command {
  const role = new Option("--role <role>", "a client, the default, has only its patterns");
  return command
    .addOption(role.choices(["admin", "read-only", "client"]))
    .option("--produce <patterns>", PATTERNS, addPatterns)
    .option("--consume <patterns>", PATTERNS, addPatterns);
}

function withPassword(command: Command): Command {
  const generate = new Option("--generate-password", "make up a strong one, and print it");
  return command
    .option("--new-password-file <path>", "- is stdin (default: a prompt)")
    .addOption(generate.conflicts("newPasswordFile"));
}

async function create(name: string, flags: Flags): Promise<void> {
  const { role, produce, consume } = flags;
  const password = await choosePassword(name, flags);
  const user = await withUsersOf(
    flags,
    (users) => users.create(name, { password, role, produce, consume }),
    { mayMakeDirectory: role === "admin" },
  );
  await reportUser(flags, user, `Created ${name}: ${rightsOf(user)}.`, password);
}

async function list(flags: ReachFlags): Promise<void> {
  const users = await withUsersOf(flags, (reached) => reached.list());
  await print(flags.json ? jsonLine(users) : userTable(users));
}

async function describe(name: string, flags: ReachFlags): Promise<void> {
  const user = await withUsersOf(flags, (users) => userNamed(users, name));
  await print(flags.json ? jsonLine(user) : `${userTable([user])}\n${tokenTable(user.tokens)}`);
}

async function alter(name: string, flags: Flags, command: Command): Promise<void> {
  const { role, produce, consume } = flags;
  if (!role && !produce && !consume) command.error("error: give --role, --produce or --consume");
  const user = await withUsersOf(flags, (users) => users.update(name, { role, produce, consume }));
  await report(flags, user, [`Changed ${name}: ${rightsOf(user)}.`]);
}

async function setPassword(name: string, flags: Flags): Promise<void> {
  const password = await choosePassword(name, flags);
  const user = await withUsersOf(flags, (users) => users.update(name, { password }));
  await reportUser(flags, user, `Changed the password of ${name}.`, password);
}

async function remove(name: string, flags: Flags, command: Command): Promise<void> {
  const { evenIfLast = false, dataDir } = flags;
  if (evenIfLast && dataDir === undefined) command.error("error: --even-if-last needs --data-dir");
  await withUsersOf(flags, (users) => users.delete(name, { evenIfLast }));
  await report(flags, { name, deleted: true }, [`Deleted ${name}.`]);
}

async function choosePassword(name: string, flags: Flags): Promise<string> {
  if (flags.generatePassword) return randomBytes(18).toString("base64url");
  return newPasswordOf(name, flags.newPasswordFile);
}

function reportUser(flags: Flags, user: User, sentence: string, password: string): Promise<void> {
  if (!flags.generatePassword) return report(flags, user, [sentence]);
  return report(flags, { ...user, password }, [sentence, `Password, shown this once: ${password}`]);
}

function rightsOf({ role, produce, consume }: User): string {
  const produces = produce.length > 0 ? [`produces to ${produce.join(", ")}`] : [];
  const consumes = consume.length > 0 ? [`consumes ${consume.join(", ")}`] : [];
  const rights = [...produces, ...consumes];
  return role === "client" ? rights.join("; ") || "no rights yet" : [role, ...rights].join("; ");
}

function userTable(users: readonly User[]): string {
  const rows = users.map(({ name, role, produce, consume, tokens }) => [
    name,
    role,
    produce.join() || "-",
    consume.join() || "-",
    String(tokens.length),
  ]);
  return table([["USER", "ROLE", "PRODUCE", "CONSUME", "TOKENS"], ...rows]);
}

function addPatterns(text: string, earlier: readonly string[] = []): string[] {
  return [...earlier, ...(text.match(/[^\s,]+/g) ?? [])];
}
