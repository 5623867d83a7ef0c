/** Bytes that stay as they are until `release`. A copy needs none. */
export interface Held {
  readonly bytes: Buffer;
  readonly release?: () => void;
}

/** The newest bytes of the log, where they are still in memory. */
export interface TailCache {
  /** The range in as few pieces as possible, valid until the next append; or `undefined`. */
  views(start: number, end: number): Buffer[] | undefined;
  /** The range in one piece: without a copy, unless that could hold up appends. */
  hold(start: number, end: number): Held | undefined;
}
