import { GIB } from "../../harness/units.ts";
import { installPackage, loadPackage } from "../../peers/npm.ts";
import { keyOf, valueOf } from "./entries.ts";
import { describeOptions, type System } from "./system.ts";

const PACKAGE = ["lmdb", "3.5.9"] as const;
const OPTIONS = {
  keyEncoding: "binary",
  encoding: "binary",
  useWritemap: true,
  noMemInit: true,
  mapSize: 4 * GIB,
};

/** The part of the package that is used. It is installed only when the row runs. */
interface Package {
  open(options: object): {
    readonly flushed: PromiseLike<unknown>;
    batch(puts: () => void): Promise<unknown>;
    put(key: Buffer, value: Buffer): unknown;
    getBinaryFast(key: Buffer): Buffer | undefined;
    getRange(options: object): Iterable<{ key: Buffer; value: Buffer }>;
    close(): Promise<void>;
  };
}

export const lmdb: System = {
  setup: `${PACKAGE.join(" ")}: ${describeOptions(OPTIONS)}; \`batch\` and \`flushed\`, \`getBinaryFast\`, \`getRange\`.`,
  fetch: () => installPackage(...PACKAGE),
  // Its cache is the kernel's, which has no size to set.
  async open(path) {
    const db = ((await loadPackage(...PACKAGE)) as Package).open({
      ...OPTIONS,
      path,
      noSubdir: false,
    });
    return {
      commit(from, to) {
        const committed = db.batch(() => {
          // Its writing thread reads the value later, so each needs a buffer of its own.
          for (let n = from; n < to; n++) db.put(keyOf(n), Buffer.from(valueOf(n)));
        });
        return Promise.all([committed, db.flushed]);
      },
      get: (key) => db.getBinaryFast(key),
      scan(start, limit, check) {
        for (const { key, value } of db.getRange({ start, limit })) check.visit(key, value);
      },
      close: () => db.close(),
    };
  },
};
