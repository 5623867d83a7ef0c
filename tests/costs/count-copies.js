// Loaded into a server with --import. Counts the bytes that its main thread copies between
// buffers, by every call that can, and writes the total to stderr on SIGUSR2.

import { isMainThread } from "node:worker_threads";

const TypedArray = Object.getPrototypeOf(Uint8Array);
let copied = 0;
let depth = 0;

/** Node builds some of these calls on others, and a copy must count once. */
function count(owner, name, bytesOf) {
  const original = owner[name];
  owner[name] = function (...args) {
    depth++;
    try {
      const result = Reflect.apply(original, this, args);
      if (depth === 1) copied += bytesOf(result, args);
      return result;
    } finally {
      depth--;
    }
  };
}

if (isMainThread) {
  count(Buffer.prototype, "copy", (bytes) => bytes);
  count(Buffer, "concat", (joined) => joined.length);
  count(Buffer, "copyBytesFrom", (made) => made.length);
  count(Buffer, "from", (made, [source]) => (ArrayBuffer.isView(source) ? made.length : 0));
  count(TypedArray.prototype, "set", (_, [source]) => source.byteLength ?? 0);
  count(TypedArray.prototype, "slice", (made) => made.byteLength);
  count(TypedArray.prototype, "copyWithin", (all, [, from = 0, to = all.length]) => to - from);
  process.on("SIGUSR2", () => process.stderr.write(`copied ${copied} bytes\n`));
}
