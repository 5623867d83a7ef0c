import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { Scratch } from "../src/harness/scratch.ts";
import { atLeast, atMost, compare } from "../src/harness/statistics.ts";
import { publish } from "../src/report/publish.ts";

const PUBLISHED = fileURLToPath(new URL("../../docs/performance.md", import.meta.url));

function emptyPage() {
  const scratch = new Scratch(join(tmpdir(), "varve-bench-test-"));
  onTestFinished(() => scratch[Symbol.asyncDispose]());
  const page = join(scratch.path, "performance.md");
  const markers = ["charts", "results", "setups"].map(
    (name) => `<!-- ${name} --><!-- /${name} -->`,
  );
  writeFileSync(page, markers.join("\n"));
  return page;
}

function chartsOf(page) {
  const images = join(dirname(page), "images");
  const names = readdirSync(images).filter((name) => /^b\d+\.svg$/.test(name));
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(images, name), "utf8")]));
}

function result(row, ours, target, measure = "MB/s") {
  const measured = { measure, peer: "Peer", ours, theirs: [2000] };
  const comparisons = [compare({ ...measured, target }), compare({ ...measured, peer: "Aside" })];
  return { row, comparisons, setup: ["Setup."] };
}

test("bars and the target are to one scale, from zero", () => {
  const page = emptyPage();
  publish(page, [result("B1", [900, 1000, 1500], atLeast(2))]);
  const svg = chartsOf(page)["b1.svg"];
  const read = (kind, name) => Number(new RegExp(`"${kind}"[^>]*? ${name}="(\\d+)`).exec(svg)[1]);
  const unit = read("theirs", "width");
  expect(read("ours", "width") / unit).toBeCloseTo(0.5, 1);
  expect((read("range", "x2") - read("ours", "x")) / unit).toBeCloseTo(0.75, 1);
  expect((read("target", "x1") - read("ours", "x")) / unit).toBeCloseTo(2, 1);
  expect(svg).not.toContain("Aside");
});

test("a miss is named, even where its ratio rounds to the target", () => {
  const page = emptyPage();
  publish(page, [result("B1", [3999], atLeast(2)), result("B9", [100], atMost(0.2), "<a> & b")]);
  expect(chartsOf(page)["b1.svg"]).toContain(">2×, target at least 2×: missed<");
  expect(chartsOf(page)["b9.svg"]).toContain(">0.05×, target at most 0.2×: met<");
  expect(chartsOf(page)["b9.svg"]).not.toContain("<a>");
  expect(readFileSync(page, "utf8")).toMatch(/!\[B1: .*missed\.\]\(images\/b1\.svg\)/);
});

test("a run of some rows keeps the others' charts", () => {
  const page = emptyPage();
  publish(
    page,
    ["B1", "B2", "B10"].map((row) => result(row, [111], atLeast(2))),
  );
  const before = chartsOf(page);
  publish(page, [result("B1", [444], atLeast(2))]);
  expect(chartsOf(page)).toEqual({
    "b1.svg": expect.stringContaining(">444<"),
    "b2.svg": before["b2.svg"],
  });
  expect(readFileSync(page, "utf8")).toMatch(/b1\.svg.*b2\.svg/s);
});

test("a line that cannot be read is refused, and the run's figures are kept", () => {
  const page = emptyPage();
  publish(page, [result("B1", [111], atLeast(2))]);
  writeFileSync(page, readFileSync(page, "utf8").replace("| 111 |", "| about 111 |"));
  expect(() => publish(page, [result("B2", [222], atLeast(2))])).toThrow(/cannot be read.*about/);
  expect(readFileSync(page, "utf8")).toContain("| 222 |");
});

test("the published charts are those of the published table; if not, run `npm run bench -- --charts`", () => {
  const page = emptyPage();
  copyFileSync(PUBLISHED, page);
  publish(page, []);
  expect(chartsOf(page)).toHaveProperty(["b1.svg"]);
  expect(chartsOf(PUBLISHED)).toEqual(chartsOf(page));
  expect(readFileSync(PUBLISHED, "utf8")).toBe(readFileSync(page, "utf8"));
});
