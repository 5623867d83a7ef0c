/** 16 KiB: the batch size of Kafka's producer. */
export const MESSAGES_PER_BATCH = 16;

/** Numbered batches kept by one layer of Varve. A batch's address is its position or its offset. */
export interface Layer {
  /** Stores batches numbered from `first`, durably, and resolves to their addresses. */
  append(first: number, batches: readonly Buffer[]): Promise<readonly number[]>;
  /** Resolves once the work behind the acknowledgements is done. */
  caughtUp(): Promise<void>;
  /** Whether the batch at this address passes `check`. */
  read(number: number, address: number, check: (batch: Buffer) => boolean): Promise<boolean>;
  /** The offsets of the messages that have this key. */
  find?(key: Buffer): Promise<number[]>;
  close(): Promise<void>;
}
