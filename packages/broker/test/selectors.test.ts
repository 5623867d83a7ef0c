import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { seededRandom } from "../../../tests/support/random.ts";
import { compileSelector, type SelectorValue } from "../src/index.ts";

type Headers = Record<string, SelectorValue>;

const selects = (selector: string, headers: Headers) =>
  compileSelector(selector)((name) => headers[name]);
/** What neither a selector nor its negation selects is unknown. */
const truthOf = (selector: string, headers: Headers) =>
  selects(selector, headers) || (selects(`NOT (${selector})`, headers) ? false : undefined);
const refused = (pattern: RegExp) =>
  expect.objectContaining({
    code: "BROKER_INVALID_SELECTOR",
    message: expect.stringMatching(pattern),
  });

const random = seededRandom();
const pick = <T>(choices: readonly T[]) => choices[random.between(0, choices.length - 1)];

const HEADERS = {
  ten: "10",
  nine: "9",
  half: "0.50",
  word: "it's",
  empty: "",
  yes: "True",
  id: "9007199254740993",
  long: "1".repeat(129),
  'content-"type"': "text/plain",
  and: "x",
  JMSPriority: 4,
};

test.each<[string, boolean | undefined]>([
  ["ten = 10 and half = .5 AND ten = 1e1", true],
  ["ten = '10.0'", false],
  ["ten > nine", false],
  ["ten - nine > 0", true],
  ["ten > JMSPriority", true],
  ["1 + 2 * 3 - 8 / 4 / 2 = 6 AND -ten % 3 = -1 AND 5 / 2 = 2.5", true],
  ["ten = 012 AND ten = 0xA AND ten = 10L", true],
  ["word = 'it''s'", true],
  ["word = 0 OR word < 0 OR word >= 0 OR empty = 0", false],
  ["word <> 0", true],
  ["word + 1 = 1", undefined],
  ["ten / 0 = 1", undefined],
  ["id % 0 = 1", undefined],
  ["long > 0", false],
  ["yes AND yes = TRUE AND NOT word AND word <> FALSE", true],
  ["ten BETWEEN nine + 0 AND 10 AND ten NOT BETWEEN 11 AND 12", true],
  ["word BETWEEN 1 AND 2 OR word NOT BETWEEN 1 AND 2", false],
  ["ten BETWEEN gone AND 9", false],
  ["ten BETWEEN gone AND 11", undefined],
  ["ten NOT BETWEEN gone AND 9", true],
  ["ten NOT BETWEEN 9 AND gone", undefined],
  ["ten IN (-1, 10.0) AND word IN ('a', 'it''s') AND nine NOT IN ('09', -9)", true],
  ["gone IN ('a')", undefined],
  ["gone LIKE '%'", undefined],
  ["gone = gone", undefined],
  ["gone IS NULL AND empty IS NOT NULL AND TEN IS NULL AND gone + 1 IS NULL", true],
  [`"content-""type""" LIKE 'text/%' AND "and" = 'x'`, true],
  ["NOT ten = 9 AND FALSE OR TRUE", true],
  ["TRUE OR TRUE AND FALSE", true],
  ["ten /* 9 */ = -- 9\n 10", true],
  ["id = 9007199254740993 AND id > 9007199254740992 AND id > 9007199254740992.0", true],
  ["id IN (9007199254740992, 9007199254740994)", false],
  [
    "id - 1 = 9007199254740992 AND id % 2 = 1 AND id * 3 / 3 = id AND -id < -9007199254740992",
    true,
  ],
  ["9007199254740991 + 2 = id", true],
])("%j is %s", (selector, truth) => {
  expect(truthOf(selector, HEADERS)).toBe(truth);
});

test("AND and OR follow SQL's tables for unknown", () => {
  const ranked = ["false", undefined, "true"];
  const truths = [false, undefined, true];
  for (const [i, a] of ranked.entries()) {
    for (const [j, b] of ranked.entries()) {
      expect(truthOf("a AND b", { a, b })).toBe(truths[Math.min(i, j)]);
      expect(truthOf("a OR b", { a, b })).toBe(truths[Math.max(i, j)]);
    }
  }
});

test("a blank selector selects everything", () => {
  expect(selects(" \n", {})).toBe(true);
});

describe("refusals", () => {
  test.each<[string, RegExp]>([
    ["a = 'open", /column 5: .*never closed/],
    ["a != 1", /column 3: .*write <>/],
    ["a = 1 && b = 2", /column 7: .*write AND/],
    ["a == 1", /column 4: "=" is out of place/],
    ["a = NULL", /column 5: .*IS NULL/],
    ["(a = 1", /column 7: .*write "\)"/],
    ["a = 1 b", /column 7: "b" is out of place/],
    ["a NOT 5", /column 7: .*BETWEEN, IN or LIKE/],
    ["a IN ()", /column 7: /],
    ["a IN (b)", /column 7: /],
    ["a + 1", /column 1: this is a number/],
    ["a = 1 OR 'x'", /column 10: this is text/],
    ["a + 'x' = 1", /column 5: this is text/],
    ["a > TRUE", /column 5: .*no order/],
    ["content-type = 'x'", /column 1: .*double quotes/],
    ["content-type LIKE 'x'", /column 1: .*double quotes/],
    ["a LIKE 'x!' ESCAPE '!'", /column 8: .*write it twice/],
    ["a LIKE 'x' ESCAPE ''", /column 19: .*one character/],
    ["a = 09", /column 5: .*octal/],
    ["a = 1e999", /column 5: .*too large/],
    ["a = 1 /* b", /column 7: .*add \*\//],
    ["a = '😀' AND\n  b = '😀' ?", /line 2, column 11: /],
    ["a = \u001b[2J", /column 5: "\\u001b"/],
  ])("%j", (selector, message) => {
    expect(() => compileSelector(selector)).toThrow(refused(message));
  });

  test.each<[string, number, (size: number) => string]>([
    ["bytes", 4096, (size) => `a <> '${"é".repeat(2000)}'`.padEnd(size - 2000)],
    ["deep", 64, (size) => `${"(".repeat(size)}a = 1${")".repeat(size)}`],
    ["deep", 64, (size) => `${"NOT ".repeat(size)}a = 1`],
    ["deep", 64, (size) => `${"- ".repeat(size)}a = 1`],
    ["characters", 256, (size) => `a LIKE '${"%".repeat(size)}'`],
    ["characters", 128, (size) => `a < ${"9".repeat(size)}`],
  ])("the limit in %s is %d", (unit, limit, make) => {
    expect(selects(make(limit), { a: "1" })).toBe(true);
    expect(() => compileSelector(make(limit + 1))).toThrow(refused(RegExp(`${limit} ${unit}`)));
  });

  test("the manual's example is what is said", () => {
    const manual = readFileSync(new URL("../../../docs/selectors.md", import.meta.url), "utf8");
    const [, selector, message] = /```text\n(.*)\n(.*)\n/.exec(manual)!;
    expect(() => compileSelector(selector)).toThrow(message);
  });

  test(`any string is refused with a column, or runs on any headers (seed ${random.seed})`, () => {
    const pieces =
      `a a b id 1 0 1.5 'x' '%' ' " ( ) , = <> < + - * / % AND OR NOT IN LIKE IS NULL BETWEEN TRUE \ud800`.split(
        " ",
      );
    const values = [undefined, "", "0", "-1", "1e999", "9".repeat(128), "\ud800", 0, NaN, Infinity];
    let accepted = 0;
    for (let run = 0; run < 10_000; run++) {
      const text = Array.from({ length: random.between(1, 6) }, () => pick(pieces)).join(" ");
      let selector;
      try {
        selector = compileSelector(text);
      } catch (error) {
        expect(error, text).toEqual(refused(/column \d+: .+; .+\.$/));
        continue;
      }
      accepted++;
      for (let each = 0; each < 10; each++) selector(() => pick(values));
    }
    expect(accepted).toBeGreaterThan(100);
  });
});

describe("LIKE", () => {
  /** By the definition: the lengths of the text's prefixes that the pattern so far can match. */
  function defined(pattern: string[], text: string[]) {
    let ends = [0];
    for (const piece of pattern) {
      const [least] = ends;
      ends =
        piece === "%"
          ? Array.from({ length: text.length + 1 }, (_, end) => end).filter((end) => end >= least)
          : ends
              .filter((end) => end < text.length)
              .filter((end) => piece === "_" || piece.replace("!", "") === text[end])
              .map((end) => end + 1);
    }
    return ends.includes(text.length);
  }

  test(`agrees with its definition, in short patterns and long (seed ${random.seed})`, () => {
    const letters = ["a", "a", "a", "b", "😀", "%", "\n"];
    let matched = 0;
    for (let run = 0; run < 1500; run++) {
      const length = random.between(0, pick([6, 120]));
      const text = Array.from({ length }, () => pick(letters));
      // Made from the text, or long patterns would never match.
      const pattern = text.map((letter) =>
        random.between(0, 4) ? letter.replace("%", "!%") : "_",
      );
      for (let edits = random.between(0, 4); edits > 0; edits--)
        pattern.splice(random.between(0, length), random.between(0, 2), pick(["%", "%", "%", "b"]));
      const selector = `a LIKE '${pattern.join("")}' ESCAPE '!'`;
      const expected = defined(pattern, text);
      expect(selects(selector, { a: text.join("") }), `${selector} on ${text.join("")}`).toBe(
        expected,
      );
      if (expected) matched++;
    }
    expect(matched).toBeGreaterThan(300);
    expect(matched).toBeLessThan(1400);
  });

  test("ends on a pattern that backtracking never would", () => {
    const selector = `a LIKE '${"%a".repeat(100)}%${"a_".repeat(20)}b%'`;
    expect(selects(selector, { a: "a".repeat(2 ** 20) })).toBe(false);
    expect(selects(selector, { a: `${"a".repeat(2 ** 20)}b` })).toBe(true);
  });
});

test("the longest chain needs no deep stack, and looks up each name once", () => {
  let lookUps = 0;
  const sum = compileSelector(`${Array(2000).fill("a").join("+")} BETWEEN 2000 AND 2000`);
  expect(sum(() => (lookUps++, "1"))).toBe(true);
  expect(lookUps).toBe(2000);
});
