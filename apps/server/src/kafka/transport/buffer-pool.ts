const SMALLEST_BYTES = 256;

/**
 * Recycles the buffers that requests are read into. Fresh memory costs a page fault for every
 * 4 KiB, which is dearer than reading the socket.
 */
export class BufferPool {
  readonly #maxFreeBytes: number;
  readonly #shelves = new Map<number, Shelf>();
  #freeBytes = 0;

  constructor(maxFreeBytes: number) {
    this.#maxFreeBytes = maxFreeBytes;
  }

  /** At least `size` bytes, with whatever they last held. */
  take(size: number): Buffer {
    const capacity = capacityFor(size);
    const shelf = this.#shelves.get(capacity);
    const buffer = shelf?.buffers.pop();
    if (shelf === undefined || buffer === undefined) return Buffer.allocUnsafeSlow(capacity);
    shelf.unused = Math.min(shelf.unused, shelf.buffers.length);
    this.#freeBytes -= capacity;
    return buffer;
  }

  give(buffer: Buffer): void {
    if (this.#freeBytes + buffer.length > this.#maxFreeBytes) return;
    this.#freeBytes += buffer.length;
    const shelf = this.#shelves.get(buffer.length);
    if (shelf) shelf.buffers.push(buffer);
    else this.#shelves.set(buffer.length, { buffers: [buffer], unused: 0 });
  }

  /** Lets go of the buffers that nobody has needed since the last call. */
  trim(): void {
    for (const [capacity, shelf] of this.#shelves) {
      shelf.buffers.splice(0, shelf.unused);
      this.#freeBytes -= capacity * shelf.unused;
      shelf.unused = shelf.buffers.length;
    }
  }
}

interface Shelf {
  /** A stack, so that the buffer most likely to be in the CPU's cache is taken first. */
  readonly buffers: Buffer[];
  /** How many at the bottom have not been taken since the last trim. */
  unused: number;
}

/** Four sizes to each doubling: a request just over 1 MiB, the usual case, does not take two. */
function capacityFor(size: number): number {
  if (size <= SMALLEST_BYTES) return SMALLEST_BYTES;
  const step = 1 << (29 - Math.clz32(size));
  return (size + step - 1) & -step;
}
