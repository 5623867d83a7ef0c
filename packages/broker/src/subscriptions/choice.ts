import type { DecodedRecord } from "@varve/protocol/records";
import { expiryOf } from "../messages/labels.ts";
import type { Entry } from "./entry.ts";
import { checkFilter, type Matcher, matcherOf } from "./filter.ts";

/** One member's selector. What it declines stays ready for the others. */
export class Choice {
  readonly #matches: Matcher;
  /** Each with its expiry. So that a member reads a message that is not for it only once. */
  readonly #declined = new WeakMap<Entry, number>();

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
    this.#declined.set(entry, expiryOf(record));
    return false;
  }

  /** One that has expired since is looked at again, so that it stops being pending. */
  skips(entry: Entry, calendarNow: number): boolean {
    return (this.#declined.get(entry) ?? 0) > calendarNow;
  }
}
