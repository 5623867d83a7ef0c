export const endOf = (entry) => entry.baseOffset + entry.offsetCount;

/** The model of one partition of a consume queue: a plain list. */
export class PartitionModel {
  start = 0;
  next = 0;
  entries = [];

  clone() {
    return Object.assign(new PartitionModel(), this, { entries: [...this.entries] });
  }

  bounds() {
    const { start, next, entries } = this;
    const payloadBytes = entries.reduce((sum, entry) => sum + entry.payloadBytes, 0);
    const times = entries.map((entry) => entry.maxTimestamp);
    const maxTimestamp = times.length > 0 ? times.reduce((a, b) => Math.max(a, b)) : undefined;
    return { start, next, entries: entries.length, payloadBytes, maxTimestamp };
  }

  append(entry) {
    this.entries.push(entry);
    this.next = endOf(entry);
  }

  at(baseOffset) {
    return this.entries.find((entry) => entry.baseOffset === baseOffset);
  }

  refuses(entry) {
    if (endOf(entry) <= this.start) return false;
    const same = this.at(entry.baseOffset);
    if (same) return entry.offsetCount > same.offsetCount;
    return this.entries.some((e) => e.baseOffset < endOf(entry) && entry.baseOffset < endOf(e));
  }

  put(entry) {
    if (endOf(entry) <= this.start) return { stored: false, replaced: undefined };
    const replaced = this.remove(entry.baseOffset);
    this.entries.push(entry);
    this.entries.sort((a, b) => a.baseOffset - b.baseOffset);
    this.next = Math.max(this.next, endOf(entry));
    return { stored: true, replaced };
  }

  remove(baseOffset) {
    const old = this.at(baseOffset);
    this.entries = this.entries.filter((entry) => entry !== old);
    return old;
  }

  trim(offset) {
    this.start = Math.max(this.start, offset);
    this.next = Math.max(this.next, this.start);
    const kept = this.entries.findIndex((entry) => endOf(entry) > this.start);
    return this.entries.splice(0, kept < 0 ? Infinity : kept);
  }

  read(offset, { endOffset = Infinity, bytesMax = Infinity, entriesMax = 4096 } = {}) {
    let bytes = 0;
    return this.entries
      .filter((entry) => endOf(entry) > offset && entry.baseOffset < endOffset)
      .filter((entry, i) => (bytes += entry.payloadBytes) <= bytesMax || i === 0)
      .slice(0, entriesMax);
  }

  findByTime(timestamp, fromOffset = 0) {
    return this.entries.find((e) => e.maxTimestamp >= timestamp && endOf(e) > fromOffset);
  }
}
