// What only a database with a server can do to a broker.

import { inspect } from "node:util";
import { DatabaseServer } from "@varve/sql/testing";
import { beforeAll, describe, expect, test, vi } from "vitest";
import {
  contents,
  failsWith,
  KIB,
  padded,
  PATIENTLY,
  send,
  Site,
  statsOf,
  upTo,
} from "./support.ts";
import { type Fate, Wire } from "./wire.ts";

describe.each(["postgres", "mariadb"] as const)("%s", (kind) => {
  let server: DatabaseServer;
  beforeAll(async () => {
    // PostgreSQL is told not to wait for its syncs, which Varve must overrule.
    const settings: Record<string, string> =
      kind === "postgres" ? { synchronous_commit: "off" } : { max_allowed_packet: "2M" };
    server = await DatabaseServer.start(kind, { settings });
    return () => server.close();
  }, 180_000);

  function urlWith(parts: Partial<Pick<URL, "username" | "password" | "pathname" | "port">>) {
    return Object.assign(new URL(server.url), parts).href;
  }

  async function refusalAt(url: string, site = new Site(url)) {
    const error = await site.open({ url }).then(
      () => undefined,
      (error: unknown) => error,
    );
    expect(inspect(error, { depth: 9 })).not.toContain(new URL(url).password);
    return error;
  }

  describe("a start names its cause, and never the password", () => {
    test("when nothing listens", async () => {
      const wire = await Wire.to(server.url);
      wire.down = true;
      expect(await refusalAt(wire.url)).toMatchObject(
        failsWith("BROKER_BUSY", /varve@127.*cannot be reached/),
      );
    });

    test("when the password is wrong", async () => {
      expect(await refusalAt(urlWith({ password: "hunter%2F2" }))).toMatchObject(
        failsWith("BROKER_UNUSABLE_DATABASE", /refuses the login.*Check the user and the password/),
      );
    });

    test("when the database does not exist", async () => {
      expect(await refusalAt(urlWith({ pathname: "/absent" }))).toMatchObject(
        failsWith("BROKER_UNUSABLE_DATABASE", /absent cannot be opened/),
      );
    });

    test.runIf(kind === "postgres")("when its encoding cannot hold every header", async () => {
      await new Site(server.url).query(
        "CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0",
      );
      expect(await refusalAt(urlWith({ pathname: "/latin" }))).toMatchObject(
        failsWith("BROKER_UNUSABLE_DATABASE", /has the encoding LATIN1/),
      );
    });

    test("when a right is missing, and four rights on each table are enough", async () => {
      const site = new Site(server.url);
      const user = kind === "postgres" ? "limited" : "limited@'127.0.0.1'";
      await site.query(
        kind === "postgres"
          ? `CREATE USER ${user} PASSWORD 'quite secret'`
          : `CREATE USER ${user} IDENTIFIED BY 'quite secret'`,
      );
      if (kind === "mariadb") await site.query(`GRANT SELECT ON varve.* TO ${user}`);
      const url = urlWith({ username: "limited", password: "quite%20secret" });
      const denied = (what: RegExp) => failsWith("BROKER_UNUSABLE_DATABASE", what);
      expect(await refusalAt(url, site)).toMatchObject(
        denied(/denies a right.*--create-tables false/),
      );

      await (await site.open()).close();
      const everything = kind === "postgres" ? "ALL TABLES IN SCHEMA public" : "varve.*";
      await site.query(`GRANT SELECT, INSERT, UPDATE ON ${everything} TO ${user}`);
      expect(await refusalAt(url, site)).toMatchObject(denied(/denies a right/));
      await site.query(`GRANT DELETE ON ${everything} TO ${user}`);
      expect(await send(await site.open({ url }), "v")).toMatchObject([{ offset: 0 }]);
    });
  });

  describe("a commit whose answer is lost", () => {
    async function behindWire(leaseMs = 600_000) {
      const [site, wire] = [new Site(server.url), await Wire.to(server.url)];
      const broker = await site.open({ url: wire.url, leaseMs });
      await send(broker, "first");
      return { site, wire, broker };
    }

    test.for(["unsent", "unanswered", "unsent unanswered"])(
      "is stored once, and acknowledged: %s",
      async (fates) => {
        const { site, wire, broker } = await behindWire();
        wire.fates.push(...(fates.split(" ") as Fate[]));
        expect(await send(broker, "doubtful")).toMatchObject([{ offset: 1 }]);
        await vi.waitFor(() => send(broker, "last"), PATIENTLY);
        expect([wire.fates, await site.count("messages")]).toEqual([[], 3]);
        expect(await contents(broker, "t")).toEqual(["0:first", "1:doubtful", "2:last"]);
      },
    );

    test("is waited for while it is still on its way", async () => {
      const { site, wire, broker } = await behindWire();
      wire.fates.push("late");
      const sent = send(broker, "doubtful");
      const waiting =
        kind === "postgres"
          ? "SELECT COUNT(*) FROM pg_locks WHERE NOT granted"
          : "SELECT CAST(variable_value AS SIGNED) FROM information_schema.global_status WHERE variable_name = 'innodb_row_lock_current_waits'";
      await vi.waitFor(async () => expect(await site.query(waiting)).toEqual([[1]]), PATIENTLY);
      wire.release!();
      expect(await sent).toMatchObject([{ offset: 1 }]);
      expect(await contents(broker, "t")).toEqual(["0:first", "1:doubtful"]);
    });

    test.for(["unsent", "unanswered"] as const)(
      "waits out an outage, in which others are refused: %s",
      async (fate) => {
        const { wire, broker } = await behindWire();
        Object.assign(wire, { thenDown: true }).fates.push(fate);
        const sent = send(broker, "doubtful");
        await vi.waitFor(
          () => expect(statsOf(broker).trouble).toMatch(/cannot be reached/),
          PATIENTLY,
        );
        await expect(send(broker, "refused")).rejects.toMatchObject({
          code: "BROKER_BUSY",
          retriable: true,
        });
        wire.down = false;
        expect(await sent).toMatchObject([{ offset: 1 }]);
        await send(broker, "last");
        expect(await contents(broker, "t")).toEqual(["0:first", "1:doubtful", "2:last"]);
      },
    );

    test("is called unknown, and not refused, when the broker closes first", async () => {
      const { site, wire, broker } = await behindWire();
      Object.assign(wire, { thenDown: true }).fates.push("unanswered");
      const sent = send(broker, "doubtful").catch((error: unknown) => error);
      await vi.waitFor(() => expect(statsOf(broker).trouble).toBeDefined(), PATIENTLY);
      await broker.close();
      expect(await sent).toMatchObject(failsWith("BROKER_STORAGE_FAILED", /may or may not/));
      expect(await site.count("messages")).toBe(2);
    });

    test("holds up no standby, when the leader is cut off with its transaction open", async () => {
      const { site, wire, broker } = await behindWire(4000);
      wire.fates.push("late");
      const sent = send(broker, "doubtful").catch((error: unknown) => error);
      await vi.waitFor(() => expect(wire.release).toBeDefined(), { ...PATIENTLY, interval: 1 });
      wire.silent = true;
      const next = await site.open({ leaseMs: 20_000 });
      expect(() => broker.offsets("t", 0)).toThrow(/another broker may lead/);
      await send(next, "last");
      expect(await contents(next, "t")).toEqual(["0:first", "1:last"]);
      await broker.close();
      expect(await sent).toMatchObject({ code: "BROKER_STORAGE_FAILED" });
    });
  });

  test("what was acknowledged survives a kill; meanwhile sends may be retried, and then they resume", async () => {
    const site = new Site(server.url);
    const broker = await site.open({ leaseMs: 4000 });
    for (const n of upTo(20)) await vi.waitFor(() => send(broker, `${n}`), PATIENTLY);
    await server.kill();
    const away = { ...failsWith("BROKER_BUSY", /cannot be reached/), retriable: true };
    await expect(send(broker, "refused")).rejects.toMatchObject(away);
    await vi.waitFor(() => expect(site.codes).toContain("lease-lapsed"), PATIENTLY);
    await expect(send(broker, "refused")).rejects.toMatchObject(away);

    await server.start();
    await vi.waitFor(() => send(broker, "20"), PATIENTLY);
    expect(await vi.waitFor(() => contents(broker, "t"), PATIENTLY)).toEqual(
      upTo(21).map((n) => `${n}:${n}`),
    );
    expect(site.codes).toEqual(expect.arrayContaining(["database-away", "database-back"]));
    expect(JSON.stringify([site.events, broker.stats()])).not.toContain(
      new URL(server.url).password,
    );
  }, 180_000);

  test.runIf(kind === "mariadb")("no statement exceeds max_allowed_packet", async () => {
    const site = new Site(server.url);
    const broker = await site.open();
    const large = padded("", 1800 * KIB);
    await send(broker, ...upTo(5).map(() => large));
    await expect(send(broker, padded("", 2048 * KIB))).rejects.toMatchObject({
      code: "BROKER_TOO_LARGE",
    });
    // As base64 this header is too large for a row, so its batch is kept whole.
    await broker.send("t", [{ value: "whole", headers: { h: Buffer.alloc(1800 * KIB) } }]);
    expect(await contents(broker, "t")).toEqual([...upTo(5).map((n) => `${n}:`), "5:whole"]);
    expect([await site.count("messages"), site.codes]).toEqual([5, ["batch-unreadable"]]);
  });
});
