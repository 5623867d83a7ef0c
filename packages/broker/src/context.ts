import type { Engine } from "./engine/engine.ts";
import type { Arrivals } from "./messages/arrivals.ts";
import type { BrokerSettings } from "./options.ts";
import type { Catalog } from "./topics/catalog.ts";

/** What the parts of one open broker share. */
export interface Context {
  readonly settings: BrokerSettings;
  readonly engine: Engine;
  readonly catalog: Catalog;
  readonly arrivals: Arrivals;
  /** Aborts, with `BROKER_CLOSED`, when the broker begins to close. */
  readonly closed: AbortSignal;
}
