import type { Principal } from "@varve/broker";
import type { Version } from "./frames/frame.ts";
import type { StompLimits } from "./limits.ts";
import type { Account } from "./transport/budget.ts";
import type { Outbox } from "./transport/outbox.ts";

/** What a session may know of the client that has connected. */
export interface Peer {
  readonly version: Version;
  readonly clientId: string | undefined;
  /** Its broker refuses what it may not do. */
  readonly principal: Principal;
  /** `ADDRESS:PORT`. */
  readonly address: string;
  readonly limits: StompLimits;
  readonly account: Account;
  readonly outbox: Outbox;
  /** Aborts when the client is leaving: deliver no more. */
  readonly ending: AbortSignal;
  /** Ends the connection with an ERROR. */
  fail(error: unknown): void;
}
