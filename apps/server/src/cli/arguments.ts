// Parsers of the values that several commands take. Each failure says what to give.

import { resolve } from "node:path";
import { InvalidArgumentError } from "commander";

export function wholeNumber(least: number): (text: string) => number {
  return (text) => {
    if (/^\d{1,15}$/.test(text) && Number(text) >= least) return Number(text);
    throw new InvalidArgumentError(`Give a whole number, ${least} or more.`);
  };
}

/** Anything that does not start like a date is left for the client to read as a duration. */
export function moment(text: string): Date | string {
  return /^\d{4}-/.test(text) ? instant(text) : text;
}

export function instant(text: string): Date {
  const hasZone = /^\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)$/.test(text);
  // Date would take 30 February for a day in March.
  const dayExists = new Date(text.slice(0, 10)).getUTCDate() === Number(text.slice(8, 10));
  if (hasZone && dayExists && !Number.isNaN(Date.parse(text))) return new Date(text);
  throw new InvalidArgumentError("Give a time with its zone, like 2031-04-05T06:00:00Z.");
}

/** An absolute path. An empty one is most likely an unset variable, and not the working directory. */
export function directory(text: string): string {
  if (text.trim() !== "") return resolve(text);
  throw new InvalidArgumentError("Give a path.");
}
