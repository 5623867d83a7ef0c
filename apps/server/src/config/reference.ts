import { SETTINGS, type Setting } from "./settings.ts";

/** The table of docs/configuration.md, in Markdown. */
export function settingsReference(): string {
  const head = ["| Flag | Default | Meaning | Takes |", "|---|---|---|---|"];
  return [...head, ...SETTINGS.map(row)].join("\n");
}

function row({ key, default: fallback, about, more, takes }: Setting): string {
  const sentence = `${about.charAt(0).toUpperCase()}${about.slice(1)}.`;
  const meaning = more ? `${sentence} ${more}` : sentence;
  return `| \`--${key}\` | ${fallback ? `\`${fallback}\`` : "none"} | ${meaning} | ${takes} |`;
}
