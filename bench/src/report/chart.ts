import type { Comparison, Summary, Target } from "../harness/statistics.ts";
import { figure } from "../harness/units.ts";

export type Targeted = Comparison & { readonly target: Target };

const WIDTH = 760;
const MARGIN = 20;
const HEAD_HEIGHT = 48;
const PANEL_HEIGHT = 92;
const FOOT_HEIGHT = 22;
const BAR_HEIGHT = 18;
/** Names lie to the left of the bars, and figures to their right. */
const BARS_LEFT = 230;
const BARS_WIDTH = 430;

/** A page's theme need not be the system's, so a chart has a background of its own. */
const STYLE = `
svg { --paper: #fff; --rule: #d1d9e0; --ink: #1f2328; --quiet: #59636e; --ours: #4c9be8; --theirs: #b6bec7; --met: #1a7f37; --missed: #cf222e }
@media (prefers-color-scheme: dark) {
  svg { --paper: #0d1117; --rule: #3d444d; --ink: #f0f6fc; --quiet: #9198a1; --ours: #2f74c9; --theirs: #59636e; --met: #3fb950; --missed: #ff7b72 }
}
text { font: 13px system-ui, sans-serif; fill: var(--ink) }
line { stroke: var(--ink) }
.paper { fill: var(--paper); stroke: var(--rule) }
.rule { stroke: var(--rule) }
.title { font-size: 16px; font-weight: 600 }
.strong { font-weight: 600 }
.quiet { fill: var(--quiet); font-size: 12px }
.end { text-anchor: end }
.ours { fill: var(--ours) }
.theirs { fill: var(--theirs) }
.target { stroke-width: 2; stroke-dasharray: 3 2 }
.met { fill: var(--met) }
.missed { fill: var(--missed) }
`;

const LEGEND =
  "Bars are medians, from zero. Thin lines span the rounds. The dashed mark is Varve's target.";

/** An SVG image with a pair of bars for each comparison. Each pair has a scale of its own. */
export function chart(title: string, comparisons: readonly Targeted[]): string {
  const height = HEAD_HEIGHT + comparisons.length * PANEL_HEIGHT + FOOT_HEIGHT;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" viewBox="0 0 ${WIDTH} ${height}" role="img">`,
    `<title>${escaped(title)}</title>`,
    `<style>${STYLE}</style>`,
    `<rect class="paper" x="0.5" y="0.5" width="${WIDTH - 1}" height="${height - 1}" rx="6"/>`,
    text("title", MARGIN, 31, title),
    ...comparisons.flatMap((each, at) => panel(each, HEAD_HEIGHT + at * PANEL_HEIGHT)),
    text("quiet", MARGIN, height - 14, LEGEND),
    "</svg>\n",
  ].join("\n");
}

/** In words, so that no reader depends on the colour. */
export function verdict({ ratio, target, met }: Targeted): string {
  return `${figure(ratio)}×, target ${target.bound} ${target.ratio}×: ${met ? "met" : "missed"}`;
}

function panel(comparison: Targeted, top: number): string[] {
  const { measure, peer, ours, theirs, target, met } = comparison;
  const goal = theirs.median * target.ratio;
  const most = Math.max(ours.max, theirs.max, goal);
  const xOf = (value: number): number => BARS_LEFT + Math.round((BARS_WIDTH * value) / most);
  const bar = (kind: string, name: string, { median, min, max }: Summary, y: number): string[] => [
    text("end", BARS_LEFT - 10, y + 14, name),
    `<rect class="${kind}" x="${BARS_LEFT}" y="${y}" width="${Math.max(1, xOf(median) - BARS_LEFT)}" height="${BAR_HEIGHT}"/>`,
    line("range", xOf(min), y + BAR_HEIGHT / 2 + 0.5, xOf(max), y + BAR_HEIGHT / 2 + 0.5),
    text("end", WIDTH - MARGIN, y + 14, figure(median)),
  ];
  return [
    line("rule", MARGIN, top + 0.5, WIDTH - MARGIN, top + 0.5),
    text("strong", MARGIN, top + 22, measure),
    text(`strong end ${met ? "met" : "missed"}`, WIDTH - MARGIN, top + 22, verdict(comparison)),
    ...bar("ours", "Varve", ours, top + 35),
    ...bar("theirs", peer, theirs, top + 59),
    line("target", xOf(goal), top + 30, xOf(goal), top + 58),
  ];
}

function text(classes: string, x: number, y: number, words: string): string {
  return `<text class="${classes}" x="${x}" y="${y}">${escaped(words.replaceAll("`", ""))}</text>`;
}

function line(classes: string, x1: number, y1: number, x2: number, y2: number): string {
  return `<line class="${classes}" x1="${x1}" y1="${y1}" x2="${x2}" y2="${y2}"/>`;
}

function escaped(words: string): string {
  return words.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
}
