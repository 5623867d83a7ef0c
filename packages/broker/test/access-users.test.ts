import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { dumpDataDirectory, withUsers } from "@varve/broker";
import { SimulatedClock } from "@varve/store/testing";
import { describe, expect, test } from "vitest";
import { fileEngineOnly } from "./engines.ts";
import { FORBIDDEN, HERE, PASSWORD, scramClient, securedBroker } from "./access-support.ts";
import { all, failsWith, KIB, Machine, realBroker, temporaryDirectory, upTo } from "./support.ts";

const ADMIN = { role: "admin", password: PASSWORD } as const;
const FAILED = failsWith("BROKER_LOGIN_FAILED");
const LAST_ADMIN = failsWith("BROKER_LAST_ADMIN");

test("users and tokens outlast a power cut and the index, and the deleted stay so", async () => {
  const machine = new Machine();
  let broker = await machine.open();
  await broker.users.create("root", ADMIN);
  await broker.users.create("gone", { password: PASSWORD });
  await broker.users.create("shop", { password: PASSWORD, produce: ["a*"] });
  await broker.users.delete("gone");
  await broker.users.create("later", { password: PASSWORD });
  const { secret } = await broker.users.createToken("shop", { label: "ci" });
  const before = broker.users.list();
  const decoy = scramClient(broker, "sha256", "nobody", "").salt;
  machine.cutPower();
  await machine.deleteIndex();

  broker = await machine.open();
  expect(broker.users.list()).toEqual(before);
  expect(before.map(({ name }) => name)).toEqual(["later", "root", "shop"]);
  expect((await broker.access.withToken(secret, HERE)).may("produce", "ab")).toBe(true);
  expect((await broker.access.withPassword("root", PASSWORD, HERE)).name).toBe("root");
  // If it changed and a real one did not, that would tell them apart.
  expect(scramClient(broker, "sha256", "nobody", "").salt).toBe(decoy);
  await broker.close();
});

test("no secret is in the log, and no hash in a dump or a listing", async () => {
  fileEngineOnly();
  const dataDir = temporaryDirectory();
  const broker = await realBroker({ dataDir });
  const user = await broker.users.create("root", ADMIN);
  const { secret } = await broker.users.createToken("root");
  const shown = JSON.stringify([user, broker.users.list()]);
  await broker.close();

  const names = readdirSync(join(dataDir, "commitlog")).filter((name) => /^\d+$/.test(name));
  const log = Buffer.concat(names.map((name) => readFileSync(join(dataDir, "commitlog", name))));
  expect(["storedKey", PASSWORD, secret.slice(6)].map((text) => log.includes(text))).toEqual([
    true,
    false,
    false,
  ]);
  const dumped = JSON.stringify(await all(dumpDataDirectory({ dataDir })));
  expect(dumped).toContain("user/1");
  expect(dumped + shown).not.toMatch(/storedKey|salt|digest/);
});

test("a user at every limit fits the log", async () => {
  const broker = await realBroker({ segmentBytes: 64 * KIB });
  const patterns = upTo(32).map((n) => String(n).padEnd(249, "x"));
  const name = "n".repeat(64);
  await broker.users.create(name, {
    role: "admin",
    password: "湖".repeat(1024),
    produce: patterns,
    consume: patterns,
  });
  const token = { label: "湖".repeat(100), lifetimeMs: 1e9 };
  for (const _ of upTo(32)) await broker.users.createToken(name, token);
  await expect(broker.users.createToken(name)).rejects.toMatchObject(
    failsWith("BROKER_LIMIT_REACHED"),
  );
});

test.for<[string, object, RegExp]>([
  ["", {}, /name/],
  ["..", {}, /name/],
  ["a b", {}, /name/],
  ["a", { password: "s3cret" }, /^The password cannot be used; give 8/],
  ["a", { password: "two\nlines in it" }, /^The password cannot/],
  ["a", { password: undefined }, /^The password cannot/],
  ["a", { role: "boss" }, /admin, read-only or client/],
  ["a", { produce: "orders" }, /a list/],
  ["a", { consume: ["a b"] }, /pattern of consume/],
  ["a", { consume: ["__varve_delay"] }, /broker's own/],
])("refuses the user %j with %j", async ([name, changes, says]) => {
  const { broker } = await securedBroker();
  await expect(broker.users.create(name, { password: PASSWORD, ...changes })).rejects.toMatchObject(
    failsWith("BROKER_INVALID_ARGUMENT", says),
  );
  expect(broker.users.list()).toHaveLength(1);
});

describe("there is always an admin", () => {
  test("the first user must be one", async () => {
    const { users, access } = await realBroker();
    await expect(users.create("shop", { password: PASSWORD })).rejects.toMatchObject(LAST_ADMIN);
    expect(access.loginRequired).toBe(false);
  });

  test("the last cannot be deleted or demoted, even by two changes at once", async () => {
    const { broker, as } = await securedBroker();
    await expect(broker.users.delete("root")).rejects.toMatchObject(LAST_ADMIN);
    await expect(broker.users.update("root", { role: "read-only" })).rejects.toMatchObject(
      LAST_ADMIN,
    );
    await expect(
      (await as("root")).broker.users.delete("root", { evenIfLast: true }),
    ).rejects.toMatchObject(FORBIDDEN);

    await broker.users.create("second", ADMIN);
    const outcomes = await Promise.allSettled([
      broker.users.delete("root"),
      broker.users.update("second", { role: "client" }),
    ]);
    expect(outcomes).toMatchObject([{ status: "fulfilled" }, { reason: LAST_ADMIN }]);
  });

  test("unless the owner removes the only user, which opens the broker again", async () => {
    const { broker } = await securedBroker();
    await broker.users.create("shop", { password: PASSWORD });
    await expect(broker.users.delete("root", { evenIfLast: true })).rejects.toMatchObject(
      LAST_ADMIN,
    );
    await broker.users.delete("shop");
    expect(broker.access.anonymous(HERE).may("see", "t")).toBe(false);
    await broker.users.delete("root", { evenIfLast: true });
    expect(broker.access.anonymous(HERE).may("manage")).toBe(true);
  });
});

test.for(["sha256", "sha512"] as const)(
  "SCRAM with %s proves both sides, and cannot be replayed",
  async (hash) => {
    const { broker } = await securedBroker({ clock: new SimulatedClock() });
    const { exchange, final, expected } = scramClient(broker, hash, "root", PASSWORD);
    expect(await exchange.finish(final)).toMatchObject({
      serverFinal: expected,
      principal: { name: "root" },
    });
    await expect(
      scramClient(broker, hash, "root", PASSWORD).exchange.finish(final),
    ).rejects.toMatchObject(FAILED);
    const wrong = scramClient(broker, hash, "root", "another one");
    await expect(wrong.exchange.finish(wrong.final)).rejects.toMatchObject(FAILED);

    const overtaken = scramClient(broker, hash, "root", PASSWORD);
    await broker.users.update("root", { password: "changed meanwhile" });
    await expect(overtaken.exchange.finish(overtaken.final)).rejects.toMatchObject(FAILED);
  },
);

test("a token follows its user's rights until it expires or is revoked, whatever the password", async () => {
  const clock = new SimulatedClock();
  const { broker, as } = await securedBroker({ clock });
  const { users, access } = broker;
  const byPassword = await as("shop", { produce: ["a"] });
  const [short, long, kept] = [
    await users.createToken("shop", { lifetimeMs: 1000 }),
    await users.createToken("shop"),
    await users.createToken("shop"),
  ];
  const principals = await Promise.all(
    [short, long, kept].map(({ secret }) => access.withToken(secret, HERE)),
  );
  const alive = () => principals.map((each) => each.may("produce", "b") && !each.ended.aborted);

  await users.update("shop", { produce: ["b"], password: "another password" });
  expect(byPassword.ended.aborted).toBe(true);
  expect(alive()).toEqual([true, true, true]);
  clock.advance(1000);
  expect(alive()).toEqual([false, true, true]);
  await users.revokeToken("shop", long.id);
  expect(alive()).toEqual([false, false, true]);

  // Nothing of the old user passes to a new one of its name.
  await users.delete("shop");
  await users.create("shop", { produce: ["b"], password: PASSWORD });
  expect(alive()).toEqual([false, false, false]);
  for (const { secret } of [short, long, kept]) {
    await expect(access.withToken(secret, HERE)).rejects.toMatchObject(FAILED);
  }
  await expect(principals[2].broker.send("b", [{ value: "v" }])).rejects.toMatchObject(
    failsWith("BROKER_LOGIN_REQUIRED"),
  );
});

test("a user may change its own password and tokens, but not its rights, and not by token", async () => {
  const { broker, as } = await securedBroker();
  const { users } = (await as("shop")).broker;
  expect(users.list().map(({ name }) => name)).toEqual(["shop"]);
  for (const changes of [{ role: "admin" }, { produce: ["*"] }, { consume: ["*"] }] as const) {
    await expect(users.update("shop", changes)).rejects.toMatchObject(FORBIDDEN);
  }
  const { secret } = await users.createToken("shop");
  const byToken = (await broker.access.withToken(secret, HERE)).broker.users;
  await expect(byToken.createToken("shop")).rejects.toMatchObject(FORBIDDEN);
  await expect(byToken.update("shop", { password: "a thief's own" })).rejects.toMatchObject(
    FORBIDDEN,
  );
  await users.update("shop", { password: "a better one" });
  await broker.access.withPassword("shop", "a better one", HERE);
});

test("a lost password is replaced on the stopped broker's files, and not on a running one's", async () => {
  fileEngineOnly();
  const dataDir = temporaryDirectory();
  const broker = await realBroker({ dataDir });
  await broker.users.create("root", ADMIN);
  const reset = () =>
    withUsers({ dataDir }, (users) => users.update("root", { password: "found again" }));
  await expect(reset()).rejects.toMatchObject(failsWith("BROKER_LOCKED"));
  await broker.close();
  await reset();
  const reopened = await realBroker({ dataDir });
  await reopened.access.withPassword("root", "found again", HERE);
  await expect(withUsers({ dataDir: join(dataDir, "typo") }, async () => {})).rejects.toMatchObject(
    failsWith("BROKER_UNUSABLE_DIRECTORY"),
  );
});
