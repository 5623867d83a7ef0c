import { readFileSync } from "node:fs";
import { ACTIVEMQ_VERSION, activeMqClassPath } from "@varve/bench";
import { beforeAll, expect, test } from "vitest";
import { seededRandom } from "../support/random.ts";
import { Cases } from "./selectors-cases.ts";
import { askActiveMq, askVarve } from "./selectors-support.ts";

const MANUAL = readFileSync(new URL("../../docs/selectors.md", import.meta.url), "utf8");
const WORDS: Record<string, string> = { T: "true", F: "false", U: "unknown", E: "error" };
const random = seededRandom();

// The first run downloads the jars.
beforeAll(() => activeMqClassPath(), 600_000);

test(`generated selectors are true, false or unknown as in ActiveMQ (seed ${random.seed})`, async () => {
  const cases = new Cases(random);
  const messages = Array.from({ length: 40 }, () => cases.message());
  const selectors = Array.from({ length: 5000 }, () => cases.selector());
  const answers = await askActiveMq(selectors, messages);

  const differences = selectors.flatMap((selector, at) => {
    const [ours, theirs] = [askVarve(selector, messages), answers[at]];
    const message = messages.find((_, column) => ours[column] !== theirs[column]);
    return ours === theirs ? [] : [{ selector, ours, theirs, message }];
  });
  expect(differences.slice(0, 5)).toEqual([]);

  // Agreement means little unless all three answers are common.
  expect(answers).not.toContain("refused");
  for (const letter of "TFU") expect(answers.join("").split(letter).length).toBeGreaterThan(10_000);
});

test("each difference that the manual lists is as it says", async () => {
  expect(MANUAL).toContain(`ActiveMQ ${ACTIVEMQ_VERSION}`);
  const table = MANUAL.split(/<!-- \/?differences -->/)[1];
  const rows = [...table.matchAll(/^\| `(.+?)` \|(?: `(.*?)`)? \| (\w+) \| (\w+) \|/gm)];
  expect(rows).toHaveLength(table.trim().split("\n").length - 2);

  const messages = rows.map(([, , a]) => ({ a, JMSPriority: 0 }));
  const answers = await askActiveMq(
    rows.map(([, selector]) => selector),
    messages,
  );
  const seen = rows.map(([, selector], at) => [
    selector,
    ...[askVarve(selector, messages), answers[at]].map((letters) =>
      letters === "refused" ? letters : WORDS[letters[at]],
    ),
  ]);
  expect(seen).toEqual(rows.map(([, selector, , ours, theirs]) => [selector, ours, theirs]));
});
