import { Hono } from "hono";
import { HttpError } from "./problem.ts";
import { type ServerState, brokerOf } from "./state.ts";

/** For supervisors and load balancers: `/healthz` says alive, `/readyz` says usable. */
export function probes(state: () => ServerState): Hono {
  return new Hono()
    .get("/healthz", (c) => c.json({ status: "alive" }))
    .get("/readyz", (c) => {
      const { engine } = brokerOf(state()).stats();
      if (engine.kind === "external" && !engine.available)
        throw new HttpError("HTTP_WRITING_STOPPED", "The database is away; the log has the cause.");
      // A full disk leaves the broker ready: consumers must still reach it, and sends resume.
      if (engine.kind === "file" && engine.log.state === "failed") {
        throw new HttpError(
          "HTTP_WRITING_STOPPED",
          "A write or a sync failed, so writing has stopped; check the disk, then restart the broker.",
        );
      }
      return c.json({ status: "ready" });
    });
}
