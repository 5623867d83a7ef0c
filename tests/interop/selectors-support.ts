import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { activeMqClassPath } from "@varve/bench";
import { BrokerError, compileSelector } from "@varve/broker";
import { scratchDirectory } from "../support/index.ts";

export type Headers = Readonly<Record<string, string | number | undefined>>;

const PROGRAM = fileURLToPath(new URL("selectors-activemq.java", import.meta.url));
const QUICK_START = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx256m"];

/** For each selector "refused", or a letter for each message: True, False, Unknown or Error. */
export async function askActiveMq(selectors: readonly string[], messages: readonly Headers[]) {
  const lines = [
    ...messages.map((headers) => [
      "message",
      ...Object.entries(headers).flatMap(([name, value]) =>
        value === undefined ? [] : [name, String(value)],
      ),
    ]),
    ...selectors.map((selector) => ["selector", selector]),
  ];
  const file = join(scratchDirectory(), "cases");
  writeFileSync(file, lines.map((words) => words.map(encodeURIComponent).join(" ")).join("\n"));
  const args = [...QUICK_START, "-cp", await activeMqClassPath(), PROGRAM, file];
  const { stdout } = await promisify(execFile)("java", args, { maxBuffer: 2 ** 26 });
  return stdout.trimEnd().split("\n");
}

/** In the same form. What neither a selector nor its negation selects is unknown. */
export function askVarve(selector: string, messages: readonly Headers[]): string {
  try {
    const [holds, fails] = [compileSelector(selector), compileSelector(`NOT (${selector})`)];
    const letterOf = (headers: Headers) =>
      holds((name) => headers[name]) ? "T" : fails((name) => headers[name]) ? "F" : "U";
    return messages.map(letterOf).join("");
  } catch (error) {
    if (error instanceof BrokerError) return "refused";
    throw error;
  }
}
