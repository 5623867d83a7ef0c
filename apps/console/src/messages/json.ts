/** Deeper than this, a value is indented no further: the indentation would grow with the square. */
const DEEPEST_INDENT = 24;
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|\[\s*\]|\{\s*\}|[[\]{},:]|[^\s[\]{},:]+/g;

export interface Token {
  readonly kind: "name" | "string" | "number" | "word" | "layout";
  readonly text: string;
}

export function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/**
 * Lays valid JSON out from its own characters, never from parsed values. So 9007199254740993 is
 * not rounded, 1.10 keeps its zero, and a name that is repeated shows twice.
 */
export function layOut(json: string): Token[] {
  const pieces = json.match(TOKEN) ?? [];
  let depth = 0;
  const line = (): string => `\n${"  ".repeat(Math.min(depth, DEEPEST_INDENT))}`;
  return pieces.map((text, index): Token => {
    if (text === "{" || text === "[") {
      depth++;
      return { kind: "layout", text: text + line() };
    }
    if (text === "}" || text === "]") {
      depth--;
      return { kind: "layout", text: line() + text };
    }
    if (text === ",") return { kind: "layout", text: text + line() };
    if (text === ":") return { kind: "layout", text: ": " };
    if (/^[[{]/.test(text)) return { kind: "layout", text: text.replaceAll(/\s/g, "") };
    if (text.startsWith('"')) return { kind: pieces[index + 1] === ":" ? "name" : "string", text };
    return { kind: /^[-\d]/.test(text) ? "number" : "word", text };
  });
}
