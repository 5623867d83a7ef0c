import { type Address, formatAddress } from "../arguments.ts";
import { closedError } from "../errors.ts";
import type { Settings } from "../settings.ts";
import { Connection } from "./connection.ts";

/** One connection to each broker, made when it is first needed and again after it fails. */
export class Pool {
  readonly #settings: Settings;
  readonly #connections = new Map<string, Connection>();
  #closed = false;

  constructor(settings: Settings) {
    this.#settings = settings;
  }

  /** The connection, if a call on it would be written now. */
  ifOpen(address: Address): Connection | undefined {
    const connection = this.#connections.get(formatAddress(address));
    return connection?.isOpen ? connection : undefined;
  }

  open(address: Address): Promise<Connection> {
    if (this.#closed) return Promise.reject(closedError());
    let connection = this.#connections.get(formatAddress(address));
    if (connection === undefined || connection.hasFailed) {
      connection = new Connection(address, this.#settings);
      this.#connections.set(connection.name, connection);
    }
    return connection.opened;
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([...this.#connections.values()].map((connection) => connection.close()));
  }
}
