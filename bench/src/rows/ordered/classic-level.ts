import { MIB } from "../../harness/units.ts";
import { installPackage, loadPackage } from "../../peers/npm.ts";
import { keyOf, valueOf } from "./entries.ts";
import { describeOptions, PAGE_ENTRIES, type System } from "./system.ts";

const PACKAGE = ["classic-level", "3.0.0"] as const;
const OPTIONS = {
  keyEncoding: "utf8",
  valueEncoding: "utf8",
  compression: false,
  writeBufferSize: 64 * MIB,
  maxFileSize: 32 * MIB,
};

/** The part of the package that is used. It is installed only when the row runs. */
interface Package {
  readonly ClassicLevel: new (
    directory: string,
    options: object,
  ) => {
    open(): Promise<void>;
    batch(): { put(key: string, value: string): void; write(options: object): Promise<void> };
    getSync(key: string): string | undefined;
    iterator(options: object): {
      nextv(size: number): Promise<[string, string][]>;
      close(): Promise<void>;
    };
    close(): Promise<void>;
  };
}

export const classicLevel: System = {
  setup: `${PACKAGE.join(" ")}: ${describeOptions(OPTIONS)}; a chained batch written with \`sync\`, \`getSync\`, \`nextv\`.`,
  fetch: () => installPackage(...PACKAGE),
  async open(directory, cacheSize) {
    const { ClassicLevel } = (await loadPackage(...PACKAGE)) as Package;
    const db = new ClassicLevel(directory, { ...OPTIONS, cacheSize });
    await db.open();
    return {
      commit(from, to) {
        const batch = db.batch();
        for (let n = from; n < to; n++) batch.put(text(keyOf(n)), text(valueOf(n)));
        return batch.write({ sync: true });
      },
      get: (key) => db.getSync(text(key)),
      async scan(from, limit, check) {
        const iterator = db.iterator({ gte: text(from), limit, highWaterMarkBytes: MIB });
        while (check.seen < limit) {
          const entries = await iterator.nextv(PAGE_ENTRIES);
          if (entries.length === 0) break;
          for (const [key, value] of entries) check.visit(key, value);
        }
        await iterator.close();
      },
      close: () => db.close(),
    };
  },
};

function text(bytes: Buffer): string {
  return bytes.toString("latin1");
}
