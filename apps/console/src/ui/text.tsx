import type { ReactNode } from "react";
import { formatClock, formatCount, formatDay, formatDistance } from "./format.ts";

/** Control characters, and those that reorder or hide the text around them. Tab and line feed pass. */
const INVISIBLE = /(?![\t\n\u200d])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

/** Writes what would be invisible as its escape, so that text cannot pass for other text. */
export function visible(text: string): string {
  return text.replaceAll(INVISIBLE, (character) =>
    character
      .split("")
      .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
      .join(""),
  );
}

/** A user's text, on one line. What does not fit is in the tooltip. */
export function Clipped({ children }: { readonly children: string }): ReactNode {
  const text = visible(children.slice(0, 1000));
  return (
    <span className="clipped" title={text}>
      {text}
    </span>
  );
}

/** Zero is quiet, so that the eye finds the others. */
export function Count({ value }: { readonly value: number }): ReactNode {
  return <span className={value === 0 ? "quiet" : undefined}>{formatCount(value)}</span>;
}

interface TimeProps {
  readonly at: number;
  readonly relative?: boolean;
}

/** The day is left out if it is today. The tooltip has the whole, in UTC. */
export function Time({ at, relative = false }: TimeProps): ReactNode {
  // A producer may stamp a message with any 64-bit number.
  if (Number.isNaN(new Date(at).getTime())) return String(at);
  const iso = new Date(at).toISOString();
  return (
    <time dateTime={iso} title={iso}>
      {wordsFor(at, relative)}
    </time>
  );
}

function wordsFor(at: number, relative: boolean): string {
  const now = Date.now();
  if (relative) return formatDistance(at - now);
  return formatDay(at) === formatDay(now) ? formatClock(at) : `${formatDay(at)} ${formatClock(at)}`;
}
