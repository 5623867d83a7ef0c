import { createHash } from "node:crypto";
import type { RecordCursor } from "@varve/protocol/records";

const BYTES_MAX = 64 * 1024 * 1024;
const ENTRY_OVERHEAD_BYTES = 80;
const DIGEST_BYTES = 32;

/** The last offset of each key that compaction has seen, in bounded memory. */
export class LatestOffsets {
  readonly #offsets = new Map<string, number>();
  #bytes = 0;

  /** The pass then ends after the batch in hand, and the next one takes the rest. */
  get full(): boolean {
    return this.#bytes >= BYTES_MAX;
  }

  note(record: RecordCursor): void {
    if (record.keyLength < 0) return;
    const name = nameOf(record);
    const before = this.#offsets.size;
    if (this.#offsets.set(name, record.offset).size > before)
      this.#bytes += name.length + ENTRY_OVERHEAD_BYTES;
  }

  supersedes(record: RecordCursor): boolean {
    return record.keyLength >= 0 && (this.#offsets.get(nameOf(record)) ?? -1) > record.offset;
  }
}

/** A key that is kept as it is is shorter than any digest, so the two kinds cannot meet. */
function nameOf({ bytes, keyStart, keyLength }: RecordCursor): string {
  if (keyLength < DIGEST_BYTES) return bytes.toString("latin1", keyStart, keyStart + keyLength);
  return createHash("sha256")
    .update(bytes.subarray(keyStart, keyStart + keyLength))
    .digest("binary");
}
