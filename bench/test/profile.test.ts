import { expect, test } from "vitest";
import { hottest } from "../src/profile/hottest.ts";

function node(functionName: string, url: string, hitCount: number) {
  const callFrame = { functionName, url, lineNumber: 9, columnNumber: 0, scriptId: "1" };
  return { id: 0, callFrame, hitCount };
}

test("a function's samples add up over every path to it, and not with its namesakes", () => {
  const nodes = [
    node("(root)", "", 0),
    node("(idle)", "", 3),
    node("put", "file:///varve/packages/store/dist/pool.js", 2),
    node("put", "file:///varve/packages/index/dist/tree.js", 1),
    node("put", "file:///varve/packages/store/dist/pool.js", 4),
  ];
  expect(hottest({ nodes })).toEqual([
    { name: "put store/dist/pool.js:10", share: 0.6 },
    { name: "(idle)", share: 0.3 },
    { name: "put index/dist/tree.js:10", share: 0.1 },
  ]);
});
