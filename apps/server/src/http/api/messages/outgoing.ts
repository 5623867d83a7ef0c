import type { OutgoingMessage } from "@varve/broker";
import { visit } from "jsonc-parser";
import { HttpError } from "../../problem.ts";
import type { NewMessage } from "../schemas/messages.ts";

/** `body` is the text of `{"messages":[…]}`, from which `messages` were parsed. */
export function outgoingOf(messages: readonly NewMessage[], body: string): OutgoingMessage[] {
  let written: Map<unknown, string> | undefined;
  return messages.map(({ value, valueBase64, key, keyBase64, ...rest }, index) => {
    const wrong = (cure: string): HttpError =>
      new HttpError("HTTP_INVALID_REQUEST", `messages.${index} is wrong; ${cure}.`);
    if ((value === undefined) === (valueBase64 === undefined)) {
      throw wrong("give one of value and valueBase64");
    }
    if (key !== undefined && keyBase64 !== undefined)
      throw wrong("give key or keyBase64, not both");

    const text = (): string | null =>
      typeof value === "string" || value === null
        ? value
        : ((written ??= valuesAsWritten(body)).get(index) as string);
    return {
      ...rest,
      key: keyBase64 === undefined ? key : Buffer.from(keyBase64, "base64"),
      value: valueBase64 === undefined ? text() : Buffer.from(valueBase64, "base64"),
    };
  });
}

/** Each message's `value`, by its index. Parsing would round 9007199254740993 to its neighbour. */
function valuesAsWritten(body: string): Map<unknown, string> {
  const values = new Map<unknown, string>();
  let open: { index: unknown; start: number } | undefined;
  const indexAt = (path: readonly unknown[]): unknown =>
    path.length === 3 && path[2] === "value" ? path[1] : undefined;

  const begin = (start: number, path: () => unknown[]): boolean => {
    const index = indexAt(path());
    if (index !== undefined) open = { index, start };
    // Nothing within a value is visited, so the next end is its own.
    return index === undefined;
  };
  const end = (at: number): void => {
    if (open) values.set(open.index, body.slice(open.start, at + 1));
    open = undefined;
  };
  try {
    visit(body, {
      onObjectBegin: (at, _length, _line, _column, path) => begin(at, path),
      onArrayBegin: (at, _length, _line, _column, path) => begin(at, path),
      onObjectEnd: end,
      onArrayEnd: end,
      onLiteralValue(_value, at, length, _line, _column, path) {
        values.set(indexAt(path()), body.slice(at, at + length));
      },
    });
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    const detail = "A value is nested too deeply; send its JSON as a string.";
    throw new HttpError("HTTP_INVALID_REQUEST", detail);
  }
  return values;
}
