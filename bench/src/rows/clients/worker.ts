import { wrongData } from "../../harness/errors.ts";
import { secondsSince } from "../../harness/units.ts";
import { serve } from "../../harness/worker.ts";
import type { Library, Reader, Tuning } from "./client.ts";
import { openKafkaJs } from "./kafkajs.ts";
import { openPlatformatic } from "./platformatic.ts";
import { Values } from "./values.ts";
import { openVarve } from "./varve.ts";

const LIBRARIES = {
  Varve: openVarve,
  KafkaJS: openKafkaJs,
  "@platformatic/kafka": openPlatformatic,
};
const READ_MS_MAX = 120_000;

export type LibraryName = keyof typeof LIBRARIES;

let library: Library;
let values: Values;

/** A library would take a throw for a handler's failure, and try again. */
function giveUp(error: unknown): never {
  console.error(error);
  process.exit(1);
}

/** `produce` and `read` resolve to messages a second. */
const methods = {
  async open(name: LibraryName, port: number): Promise<void> {
    library = await LIBRARIES[name](`127.0.0.1:${port}`);
  },

  async produce(topic: string, count: number, tuning: Tuning): Promise<number> {
    values = new Values();
    const start = performance.now();
    await library.produce(topic, count, values.next, tuning);
    return count / secondsSince(start);
  },

  /** Reads back what was last produced. */
  async read(topic: string, count: number, tuning: Tuning): Promise<number> {
    let [start, rate] = [Number.NaN, Number.NaN];
    let finish: () => void;
    const reader: Reader = {
      done: new Promise((resolve) => (finish = resolve)),
      begin: () => void (start ||= performance.now()),
      take(value) {
        try {
          values.check(value);
        } catch (error) {
          giveUp(error);
        }
        if (values.checked < count) return;
        rate = count / secondsSince(start);
        finish();
      },
    };
    const tooFew = (): never => giveUp(wrongData(`${values.checked} of ${count} messages came`));
    const limit = setTimeout(tooFew, READ_MS_MAX);
    await library.read(topic, reader, tuning);
    clearTimeout(limit);
    return values.checked === count ? rate : tooFew();
  },
};

export type LibraryMethods = typeof methods;
serve(methods);
