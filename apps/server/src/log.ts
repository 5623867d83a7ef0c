import { type DestinationStream, type Logger, destination, pino } from "pino";
import type { Settings } from "./config/settings.ts";
import { printable } from "./text/terminal.ts";

/** Logs to stderr: a JSON object a line, or plain lines when a person is watching. */
export function createLogger(level: Settings["logLevel"]): Logger {
  return pino(
    {
      level,
      base: null,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
    },
    process.stderr.isTTY ? forPeople : destination({ fd: 2, sync: true }),
  );
}

const forPeople: DestinationStream = {
  write(line) {
    const { time, level, msg, ...fields } = JSON.parse(line) as Record<string, unknown>;
    const words = [
      new Date(String(time)).toTimeString().slice(0, 8),
      String(level).toUpperCase().padEnd(5),
      typeof msg === "string" ? msg : "",
      ...Object.entries(fields).map(([name, value]) => `${name}=${JSON.stringify(value)}`),
    ];
    process.stderr.write(`${printable(words.join(" "))}\n`);
  },
};
