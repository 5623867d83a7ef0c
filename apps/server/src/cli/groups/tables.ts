// Groups as people read them. `table` keeps every cell as text.

import type {
  Group,
  GroupDetails,
  GroupSettings,
  Move,
  OffsetGroup,
  OffsetGroupDetails,
  PendingMessage,
} from "@varve/client";
import { counted, printable, table, timeOf } from "../../text/terminal.ts";

const UNITS = [
  ["d", 86_400_000],
  ["h", 3_600_000],
  ["m", 60_000],
  ["s", 1000],
] as const;

export type Listed =
  | (Group & { readonly kind: "subscription" })
  | (OffsetGroup & { readonly kind: "offsets" });

export function groupsTable(groups: readonly Listed[]): string {
  const rows = groups.map((each) => [
    each.topic,
    each.group,
    each.kind === "offsets" ? "offsets" : stateOf(each),
    ...[each.members, each.lag].map(String),
    ...(each.kind === "offsets"
      ? ["-", "-", "-"]
      : [each.leased, each.retrying, each.deadLetters].map(String)),
  ]);
  return table(["TOPIC GROUP STATE MEMBERS LAG LEASED RETRYING DEAD".split(" "), ...rows]);
}

export function offsetTables(group: OffsetGroupDetails): string {
  const facts = [
    ["state", group.state],
    ["generation", String(group.generation)],
    ["assignor", group.protocol ?? ""],
    ["lag", String(group.lag)],
  ];
  const partitions = group.partitions.map((each) =>
    [each.partition, each.offset, each.end, each.lag, each.skipped].map(String),
  );
  const members = group.members.map((each) => [
    each.clientId,
    each.instanceId ?? "",
    each.host,
    timeOf(each.joinedAt),
    each.partitions.join(),
  ]);
  const memberHeads = "MEMBER INSTANCE HOST JOINED PARTITIONS".split(" ");
  return [
    table(facts),
    table(["PARTITION OFFSET END LAG SKIPPED".split(" "), ...partitions]),
    ...(members.length > 0 ? [table([memberHeads, ...members])] : []),
  ].join("\n");
}

export function detailTables(group: GroupDetails): string {
  const { members, stuck } = group;
  const facts = [
    ["state", stateOf(group)],
    ["lag", group.lag === 0 ? "0" : `${group.lag}, the oldest ${age(group.lagMs)} old`],
    ...(["acknowledged", "filtered", "expired", "skipped"] as const).map((name) => [
      name,
      String(group[name]),
    ]),
    ["dead letters", String(group.deadLetters)],
  ];
  const partitions = group.partitions.map((each) =>
    [each.partition, each.offset, each.end, each.lag, each.leased, each.retrying, each.blocked]
      .map(String)
      .concat(each.stalled ? "stalled" : ""),
  );
  const memberRows = members.map((each) => [each.label, timeOf(each.joinedAt), `${each.leased}`]);
  return [
    table(facts),
    settingsTable(group.settings),
    table(["PARTITION OFFSET END LAG LEASED RETRYING BLOCKED".split(" "), ...partitions]),
    ...(members.length > 0 ? [table([["MEMBER", "JOINED", "LEASED"], ...memberRows])] : []),
    ...(stuck ? [`The message that has failed most:\n${pendingTable([stuck])}`] : []),
  ].join("\n");
}

export function settingsTable(settings: GroupSettings): string {
  return table([
    ["SETTING", "VALUE"],
    ["ordered", settings.ordered],
    ["tags", settings.tags?.join(", ") ?? ""],
    ["selector", settings.selector ?? ""],
    ["retries", String(settings.retries)],
    ["backoff", settings.backoff.map(exactly).join(",")],
    ["expired", settings.expired],
    ["max-pending", String(settings.maxPending)],
  ]);
}

export function pendingTable(messages: readonly PendingMessage[]): string {
  const rows = messages.map((each) => [
    String(each.partition),
    String(each.offset),
    each.state,
    String(each.attempts),
    each.until === undefined ? "" : timeOf(each.until),
    each.member ?? "",
    each.lastError ?? "",
  ]);
  return table(["PARTITION OFFSET STATE FAILED UNTIL MEMBER ERROR".split(" "), ...rows]);
}

export function movesTable(group: string, moves: readonly Move[], dryRun: boolean): string {
  const rows = moves.map((each) => [each.partition, each.from, each.to, each.end].map(String));
  const total = (sign: number): string =>
    counted(
      moves.reduce((sum, each) => sum + Math.max(sign * (each.to - each.from), 0), 0),
      "message",
    );
  const verb = dryRun ? "would go" : "went";
  const summary = printable(`${group} ${verb} back over ${total(-1)}, and ahead over ${total(1)}.`);
  return `${table([["PARTITION", "FROM", "TO", "END"], ...rows])}\n${summary}\n`;
}

function stateOf({ paused, stalled, ephemeral }: Group | GroupDetails): string {
  if (paused) return "paused";
  if (stalled) return "stalled";
  return ephemeral ? "ephemeral" : "active";
}

/** As `--backoff` takes it. */
function exactly(ms: number): string {
  const [unit, size] = UNITS.find(([, each]) => ms >= each && ms % each === 0) ?? ["ms", 1];
  return `${ms / size}${unit}`;
}

function age(ms: number): string {
  const [unit, size] = UNITS.find(([, each]) => ms >= 2 * each) ?? ["ms", 1];
  return `${Math.round(ms / size)}${unit}`;
}
