// The rules of subscriptions, timers and transactions, as plainly as they can be written.

export const LEASE_MS = 3000;
/** Spread by half, each still ends within the same step of the trial's clock. */
export const BACKOFF_MS = [1000, 2500];
export const RETRIES = 2;
export const DEDUPE_MS = 7000;

export const GROUPS = {
  plain: { ordered: "none", expired: "dead-letter" },
  keyed: { ordered: "key", filter: { tags: ["wanted"] } },
  whole: { ordered: "partition" },
} as const;
export type Group = keyof typeof GROUPS;
export const GROUP_NAMES = Object.keys(GROUPS) as Group[];

export interface Draft {
  value: string;
  partition: number;
  key?: string;
  tag?: string;
  expiresAt?: number;
  delayMs?: number;
  timerId?: string;
}

interface Pending {
  message: Stored;
  state: "ready" | "blocked" | "leased" | "held" | "retrying";
  attempts: number;
  until: number;
  /** Tells one delivery from the next. */
  serial: number;
  orphan: boolean;
}

type Stored = Draft & { offset: number };

export interface Claim {
  group: Group;
  value: string;
  serial: number;
}

export interface World {
  now: number;
  serial: number;
  partitions: { start: number; messages: Stored[] }[];
  groups: Record<
    Group,
    {
      paused: boolean;
      next: number[];
      pending: Pending[];
      dead: [Stored, number][];
      acknowledged: number;
    }
  >;
  timers: (Draft & { dueAt: number })[];
  fired: string[];
  dedupe: Record<string, number>;
  transactions: Record<string, { state: string; messages: Draft[]; claims: Claim[] }>;
}

export function newWorld(now: number): World {
  const group = () => ({ paused: false, next: [0, 0], pending: [], dead: [], acknowledged: 0 });
  return {
    now,
    serial: 0,
    partitions: [0, 1].map(() => ({ start: 0, messages: [] })),
    groups: { plain: group(), keyed: group(), whole: group() },
    timers: [],
    fired: [],
    dedupe: {},
    transactions: {},
  };
}

export function send(world: World, draft: Draft, dedupeId?: string) {
  if (dedupeId !== undefined) {
    if ((world.dedupe[dedupeId] ?? 0) > world.now) return "duplicate";
    world.dedupe[dedupeId] = world.now + DEDUPE_MS;
  }
  if (draft.delayMs === undefined) append(world, draft);
  else {
    world.timers = world.timers.filter(
      ({ timerId }) => timerId === undefined || timerId !== draft.timerId,
    );
    world.timers.push({ ...draft, dueAt: world.now + draft.delayMs });
  }
  return "stored";
}

export function endTimer(world: World, timerId: string, how: "cancelled" | "fired") {
  const timer = world.timers.find((one) => one.timerId === timerId);
  if (!timer) return world.fired.includes(timerId) ? "already-fired" : "not-found";
  world.fired = world.fired.filter((id) => id !== timerId);
  if (how === "fired") fire(world, timer);
  else world.timers.splice(world.timers.indexOf(timer), 1);
  return how;
}

export function pass(world: World, ms: number) {
  world.now += ms;
  for (const timer of world.timers.toSorted((a, b) => a.dueAt - b.dueAt))
    if (timer.dueAt <= world.now) fire(world, timer);
  for (const group of GROUP_NAMES) {
    for (const one of world.groups[group].pending.filter(({ until }) => until <= world.now)) {
      if (one.state === "leased") fail(world, group, one);
      else if (one.state === "retrying") one.state = "ready";
    }
  }
}

/** The broker starts `ms` from now. */
export function restart(world: World, ms: number) {
  for (const { pending } of Object.values(world.groups)) {
    for (const one of pending) {
      one.orphan = true;
      if (one.state === "leased") one.until = world.now + ms + LEASE_MS;
    }
  }
}

/** Leases everything that can be. */
export function receive(world: World, group: Group) {
  const own = world.groups[group];
  const given: (Claim & { attempt: number })[] = [];
  const offerReady = () => {
    for (let one; (one = own.pending.find(({ state }) => state === "ready"));) {
      if ((one.message.expiresAt ?? Infinity) <= world.now) {
        if (group === "plain") bury(world, group, one, one.attempts);
        else finish(world, group, one);
        continue;
      }
      Object.assign(one, {
        state: "leased",
        until: world.now + LEASE_MS,
        serial: ++world.serial,
        orphan: false,
      });
      given.push({
        group,
        value: one.message.value,
        serial: one.serial,
        attempt: one.attempts + 1,
      });
    }
  };
  if (own.paused) return given;
  offerReady();
  for (const [partition, { start, messages }] of world.partitions.entries()) {
    for (const message of messages.slice(Math.max(start, own.next[partition]!))) {
      if (group === "whole" && own.pending.some((one) => one.message.partition === partition))
        break;
      own.next[partition] = message.offset + 1;
      if (group !== "keyed" || message.tag === "wanted") takeUp(world, group, message);
      offerReady();
    }
  }
  return given;
}

export function answer(
  world: World,
  claim: Claim,
  outcome: "acknowledge" | "retry" | "release" | "reject",
) {
  const one = claimed(world, claim, "leased");
  if (!one) return false;
  if (outcome === "acknowledge") acknowledge(world, claim.group, one);
  else if (outcome === "release") one.state = "ready";
  else if (outcome === "retry") fail(world, claim.group, one);
  else bury(world, claim.group, one, one.attempts + 1);
  return true;
}

export function leave(world: World, group: Group, how: "released" | "lost" | "kept") {
  for (const one of world.groups[group].pending.filter(({ orphan }) => !orphan)) {
    one.orphan = true;
    if (one.state === "leased" && how === "lost") fail(world, group, one);
    else if (one.state === "leased" && how === "released") one.state = "ready";
  }
}

export function redrive(world: World, group: Group) {
  const dead = world.groups[group].dead.splice(0).sort(([a], [b]) => a.offset - b.offset);
  for (const [message] of dead) takeUp(world, group, message);
  return dead.length;
}

export function prepare(world: World, id: string, messages: Draft[], claims: Claim[]) {
  if (claims.some((claim) => !claimed(world, claim, "leased"))) return "BROKER_STALE_LEASE";
  for (const claim of claims) claimed(world, claim, "leased")!.state = "held";
  world.transactions[id] = { state: "open", messages, claims };
  return "open";
}

export function conclude(world: World, id: string, state: "committed" | "rolled-back") {
  const transaction = world.transactions[id]!;
  if (transaction.state !== "open")
    return transaction.state === state ? undefined : "BROKER_TRANSACTION_CONFLICT";
  transaction.state = state;
  if (state === "committed") for (const draft of transaction.messages) send(world, draft);
  for (const claim of transaction.claims) {
    const one = claimed(world, claim, "held")!;
    if (state === "committed") acknowledge(world, claim.group, one);
    else Object.assign(one, { state: "leased", until: world.now + LEASE_MS });
  }
  return undefined;
}

/** All that can be seen from outside. */
export function view(world: World) {
  const place = ({ partition, offset }: Stored) => `${partition}/${offset}`;
  return {
    partitions: world.partitions.map(({ start, messages }) =>
      messages.slice(start).map(({ offset, value }) => `${offset}:${value}`),
    ),
    groups: GROUP_NAMES.map((group) => {
      const { paused, pending, dead, acknowledged } = world.groups[group];
      return {
        paused,
        acknowledged,
        pending: pending
          .map(({ message, state, attempts }) => `${place(message)} ${state} ${attempts}`)
          .sort(),
        dead: dead
          .map(([message, attempts]) => `${place(message)} ${message.value} ${attempts}`)
          .sort(),
      };
    }),
    timers: world.timers.map(({ value, dueAt }) => `${value} ${dueAt}`).sort(),
    open: Object.keys(world.transactions)
      .filter((id) => world.transactions[id]!.state === "open")
      .sort(),
  };
}

function append(world: World, draft: Draft) {
  const { messages } = world.partitions[draft.partition]!;
  messages.push({ ...draft, offset: messages.length });
}

function fire(world: World, timer: World["timers"][number]) {
  world.timers.splice(world.timers.indexOf(timer), 1);
  if (timer.timerId !== undefined) world.fired.push(timer.timerId);
  append(world, timer);
}

/** Those that must take turns with this message. */
function rivals(world: World, group: Group, { partition, key }: Stored) {
  return world.groups[group].pending.filter(
    ({ message }) =>
      message.partition === partition &&
      (group === "whole" || (group === "keyed" && key !== undefined && message.key === key)),
  );
}

function takeUp(world: World, group: Group, message: Stored) {
  const state = rivals(world, group, message).length > 0 ? "blocked" : "ready";
  world.groups[group].pending.push({
    message,
    state,
    attempts: 0,
    until: 0,
    serial: 0,
    orphan: true,
  });
}

function claimed(world: World, { group, serial }: Claim, state: Pending["state"]) {
  return world.groups[group].pending.find((one) => one.serial === serial && one.state === state);
}

function finish(world: World, group: Group, one: Pending) {
  const { pending } = world.groups[group];
  pending.splice(pending.indexOf(one), 1);
  const [next] = rivals(world, group, one.message).sort(
    (a, b) => a.message.offset - b.message.offset,
  );
  if (next) next.state = "ready";
}

function acknowledge(world: World, group: Group, one: Pending) {
  world.groups[group].acknowledged++;
  finish(world, group, one);
}

function bury(world: World, group: Group, one: Pending, attempts: number) {
  world.groups[group].dead.push([one.message, attempts]);
  finish(world, group, one);
}

function fail(world: World, group: Group, one: Pending) {
  if (one.attempts === RETRIES) return bury(world, group, one, RETRIES + 1);
  Object.assign(one, { state: "retrying", until: world.now + BACKOFF_MS[one.attempts++]! });
}
