import { isUtf8 } from "node:buffer";
import { type Line, LineError } from "./lines.ts";

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** The field at `path` in a line of JSON: a string's text, or a number or boolean as written. */
export function keyOf(line: Line, path: readonly string[]): string {
  if (!isUtf8(line.bytes)) {
    throw new LineError(line.number, "is not UTF-8, as JSON must be; save the file as UTF-8.");
  }
  const json = line.bytes.toString();
  let key = fieldAt(parseObject(json, line.number), path);
  // Parsing rounds an id like 9007199254740993 into its neighbour, so read the digits as text.
  if (typeof key === "number") key = fieldAt(JSON.parse(quoteNumbers(json)), path);
  if (typeof key === "string" || typeof key === "boolean") return String(key);

  const field = path.join(".");
  const found = key === null ? "null" : Array.isArray(key) ? "an array" : "an object";
  throw new LineError(
    line.number,
    key === undefined
      ? `has no field ${field}; add it, or correct --key-field.`
      : `has ${found} at ${field}; a key must be a string, a number or a boolean.`,
  );
}

function parseObject(json: string, line: number): unknown {
  const cure = "--key-field needs one whole JSON object on each line.";
  if (json.trimStart().startsWith("[")) {
    throw new LineError(line, `starts an array; ${cure}`);
  }
  let value: unknown;
  try {
    value = JSON.parse(json);
  } catch (cause) {
    throw new LineError(line, `is not valid JSON; ${cure}`, { cause });
  }
  if (typeof value === "object" && value !== null) return value;
  throw new LineError(line, `is not a JSON object; ${cure}`);
}

function quoteNumbers(json: string): string {
  return json.replace(STRING_OR_NUMBER, (token) => (token.startsWith('"') ? token : `"${token}"`));
}

function fieldAt(document: unknown, path: readonly string[]): unknown {
  let value = document;
  for (const name of path) {
    if (typeof value !== "object" || value === null) return undefined;
    value = Object.hasOwn(value, name) ? Reflect.get(value, name) : undefined;
  }
  return value;
}
