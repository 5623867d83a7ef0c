/** One system call on a descriptor. `began` and `ended` are places in the order of the trace. */
export interface Call {
  readonly name: string;
  /** A file's path, or `socket:[INODE]`. */
  readonly target: string;
  /** What a write wrote. */
  readonly data: Buffer;
  readonly result: number;
  readonly began: number;
  readonly ended: number;
}

/** With -D the traced program keeps the process id, so signals reach it and not strace. */
export function straceCommand(output: string, calls: readonly string[]): string[] {
  return ["strace", "-D", "-f", "-y", "-xx", "-s", "1048576", "-e", calls.join(), "-o", output];
}

/**
 * strace holds each thread at a call's entry and exit until it has logged them, so the order of
 * lines is an order in time. A call that others interrupt takes two lines.
 */
export function parseTrace(trace: string): Call[] {
  const calls: Call[] = [];
  const unfinished = new Map<string, { text: string; began: number }>();
  trace.split("\n").forEach((line, index) => {
    const [, thread = "", text = ""] = /^(\d+) +(.*)$/.exec(line) ?? [];
    if (text.endsWith("<unfinished ...>"))
      return void unfinished.set(thread, { text, began: index });
    const entry = text.startsWith("<... ") ? unfinished.get(thread) : { text, began: index };
    const [, name, target = ""] = /^(\w+)\(\d+<([^>]*)>/.exec(entry?.text ?? "") ?? [];
    if (entry === undefined || name === undefined) return;
    const result = Number(/\) += (-?\d+)/.exec(text)?.[1]);
    const strings = entry.text.split('"').filter((_, part) => part % 2 === 1);
    const data = unescape(strings.join("")).subarray(0, Math.max(result, 0));
    calls.push({
      name,
      target: String(unescape(target)),
      data,
      result,
      began: entry.began,
      ended: index,
    });
  });
  return calls;
}

function unescape(text: string): Buffer {
  return text.startsWith("\\x")
    ? Buffer.from(text.replaceAll("\\x", ""), "hex")
    : Buffer.from(text);
}
