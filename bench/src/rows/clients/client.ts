/** The settings that a peer's speed depends on most. */
export interface Tuning {
  readonly messagesPerCall: number;
  readonly callsAtOnce: number;
  readonly fetchBytes: number;
}

/** A client library, on topics of one partition. */
export interface Library {
  /** Sends `count` values, idempotently and with `acks=all`, and waits for every answer. */
  produce(topic: string, count: number, next: () => Buffer, tuning: Tuning): Promise<void>;
  read(topic: string, reader: Reader, tuning: Tuning): Promise<void>;
}

export interface Reader {
  /** Starts the clock. Joining a group comes before it. */
  begin(): void;
  take(value: Buffer | null): void;
  /** Resolves once the last message is taken. */
  readonly done: Promise<void>;
}

/** For a library whose `send` takes a list. */
export async function sendInLists<Message>(
  count: number,
  { messagesPerCall, callsAtOnce }: Tuning,
  next: () => Message,
  send: (messages: Message[]) => Promise<unknown>,
): Promise<void> {
  let sent = 0;
  const caller = async (): Promise<void> => {
    while (sent < count) {
      const messages: Message[] = [];
      for (; messages.length < messagesPerCall && sent < count; sent++) messages.push(next());
      await send(messages);
    }
  };
  await Promise.all(Array.from({ length: callsAtOnce }, caller));
}
