// Runs the broker's suites on a database: SQLite, or the server that servers.ts has started.

import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { openSqlEngine } from "@varve/sql";
import { Administrator } from "@varve/sql/testing";
import { inject, onTestFinished } from "vitest";
import { runOn } from "../../broker/test/engines.ts";
import { temporaryDirectory } from "../../broker/test/support.ts";

const server = inject("databaseUrl");

runOn({
  name: inject("engine"),
  newStorage() {
    const url = server ?? `file:${join(temporaryDirectory(), "varve.db")}`;
    const tablePrefix = `t${randomBytes(6).toString("hex")}_`;
    return {
      open: (host) =>
        openSqlEngine({
          ...host,
          url,
          tablePrefix,
          // A test may keep the event loop busy for longer than a lease.
          leaseMs: 600_000,
          // These servers do not sync, on purpose.
          onEvent: (event) =>
            event.code === "database-unsafe" ? undefined : host.onEvent?.(event),
        }),

      async obstruct({ topicId, partition, offset }) {
        const administrator = await Administrator.connect(url);
        onTestFinished(() => administrator.close());
        const messages = `${tablePrefix}messages`;
        await administrator.begin();
        await administrator.query(
          `INSERT INTO ${messages} (topic_id, partition_no, msg_offset, msg_time, priority)
           VALUES (${topicId}, ${partition}, ${offset}, 0, -1)`,
        );
        return {
          failCommit: () => administrator.end("commit"),
          remove: () => administrator.query(`DELETE FROM ${messages} WHERE priority = -1`),
        };
      },
    };
  },
});
