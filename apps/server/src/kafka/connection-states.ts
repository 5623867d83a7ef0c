import type { ConnectionState, Parting, Session } from "./handlers/handler.ts";

/** What handlers have left with one connection. */
export class ConnectionStates {
  readonly #values = new Map<ConnectionState<unknown>, unknown>();

  get<Value>(state: ConnectionState<Value>, session: Session): Value {
    if (!this.#values.has(state)) this.#values.set(state, state.open(session));
    return this.#values.get(state) as Value;
  }

  /** One that fails to close does not leave the others open. */
  async close(parting: Parting, onError: (error: unknown) => void): Promise<void> {
    const closing = [...this.#values].map(async ([state, value]) => state.close?.(value, parting));
    await Promise.all(closing.map((closed) => closed.catch(onError)));
  }
}
