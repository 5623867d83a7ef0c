/** The messages of one priority that were seen and are not yet taken up. Others lie between them. */
export interface Band {
  from: number;
  to: number;
  count: number;
}

export type BandRow = readonly [priority: number, from: number, to: number, count: number];

/** Which of a partition's messages a subscription has yet to take up: those from `next`, and the bands'. */
export class Cursor {
  next = 0;
  /** By priority. They lie before `next`. */
  readonly bands = new Map<number, Band>();

  /** The first offset that is not taken up. */
  get first(): number {
    let first = this.next;
    for (const { from } of this.bands.values()) first = Math.min(first, from);
    return first;
  }

  get rows(): BandRow[] {
    return [...this.bands].map(([priority, { from, to, count }]) => [priority, from, to, count]);
  }

  /** How many it has yet to take up of those that the partition has, and how many of those it no longer has. */
  left(start: number, end: number): { kept: number; gone: number } {
    const left = {
      kept: Math.max(0, end - Math.max(this.next, start)),
      gone: Math.max(0, start - this.next),
    };
    for (const { to, count } of this.bands.values()) left[to > start ? "kept" : "gone"] += count;
    return left;
  }

  awaits(offset: number, priority: number): boolean {
    const band = this.bands.get(priority);
    return offset >= this.next || (band !== undefined && offset >= band.from && offset < band.to);
  }

  /** Passes a message, to be taken up when its priority has its turn. */
  note(offset: number, priority: number): void {
    const band = this.bands.get(priority) ?? { from: offset, to: offset, count: 0 };
    this.bands.set(priority, band);
    this.next = band.to = offset + 1;
    band.count++;
  }

  /** Moves a band's start. Returns how many of its messages turned out to be gone. */
  advance(priority: number, from: number): number {
    const band = this.bands.get(priority);
    if (!band) return 0;
    band.from = Math.max(band.from, from);
    if (band.from < band.to) return 0;
    this.bands.delete(priority);
    return band.count;
  }

  /** Follows the partition's start. Returns how many messages that has cost. */
  skipTo(start: number): number {
    let skipped = Math.max(0, start - this.next);
    this.next += skipped;
    for (const priority of this.bands.keys()) skipped += this.advance(priority, start);
    return skipped;
  }

  reset(next: number, rows: readonly BandRow[] = []): void {
    this.next = next;
    this.bands.clear();
    for (const [priority, from, to, count] of rows) this.bands.set(priority, { from, to, count });
  }
}
