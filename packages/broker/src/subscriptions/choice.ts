import type { DecodedRecord } from "@varve/protocol/records";
import { expiryOf, PRIORITIES } from "../messages/labels.ts";
import type { Entry } from "./entry.ts";
import { checkFilter, type Matcher, matcherOf } from "./filter.ts";

/** Of the declined messages that have one. */
const EXPIRIES = new WeakMap<Entry, number>();

/** One member's selector. What it declines stays ready for the others. */
export class Choice {
  readonly #matches: Matcher;
  /**
   * By priority, how far it has got through the ready messages. So it does not read those that are
   * not for it again and again, and needs no memory for each.
   */
  readonly #seenUpTo = Array<number>(PRIORITIES).fill(0);

  /** Nothing, for a selector that takes everything. */
  static of(selector: string | undefined): Choice | undefined {
    const matches = matcherOf(checkFilter({ selector }));
    return matches && new Choice(matches);
  }

  private constructor(matches: Matcher) {
    this.#matches = matches;
  }

  takes(entry: Entry, record: DecodedRecord): boolean {
    if (this.#matches(record)) return true;
    const expiry = expiryOf(record);
    if (expiry < Infinity) EXPIRIES.set(entry, expiry);
    return false;
  }

  /** It has been offered this one, and all of its priority that were ready before. */
  reached({ priority, readySerial }: Entry): void {
    this.#seenUpTo[priority] = Math.max(this.#seenUpTo[priority] ?? 0, readySerial);
  }

  /** One that has expired since is looked at again, so that it stops being pending. */
  skips(entry: Entry, calendarNow: number): boolean {
    const seen = entry.readySerial <= (this.#seenUpTo[entry.priority] ?? 0);
    return seen && (EXPIRIES.get(entry) ?? Infinity) > calendarNow;
  }
}
