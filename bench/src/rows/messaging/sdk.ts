export interface Outgoing {
  readonly text: string;
  /** When it is due, in epoch milliseconds. */
  readonly at?: number | undefined;
  readonly key?: string | undefined;
}

/** One queue, through its system's own Node SDK. */
export interface Sdk {
  /** By the fastest call that there is for so many. Resolves once they are durable. */
  send(messages: readonly Outgoing[]): Promise<unknown>;
  /** Acknowledges each message once `handle` has returned. */
  consume(concurrency: number, handle: (text: string) => void): Promise<void>;
  /** Waits for the acknowledgements, and stops consuming. */
  stop(): Promise<void>;
  /** By the broker's count: the messages that are not acknowledged, and those that are not yet due. */
  remaining(): Promise<{ messages: number; timers: number }>;
}

/** So many loops, each of which sends so many messages and waits for them. */
export interface Sending {
  readonly senders: number;
  readonly messagesAtOnce: number;
}
