import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { openBroker } from "@varve/broker";
import { expect, test } from "vitest";
import { settingsReference } from "../src/config/reference.ts";
import { describeSettings } from "../src/kafka/handlers/topic-settings.ts";

const PAGE = fileURLToPath(new URL("../../../docs/configuration.md", import.meta.url));
const GENERATED = /(?<=<!-- generated[^>]*-->\n)[^]*?(?=\n<!-- end -->)/;

test("docs/configuration.md has the table that the schema generates", async () => {
  const page = readFileSync(PAGE, "utf8");
  expect(page).toMatch(GENERATED);
  await expect(page.replace(GENERATED, () => `\n${settingsReference()}\n`)).toMatchFileSnapshot(
    PAGE,
  );
});

test("docs/configuration.md has every topic setting", async () => {
  await using broker = await openBroker({ engine: "memory" });
  const names = describeSettings(await broker.topics.create("t")).map(({ name }) => name);
  const rows = readFileSync(PAGE, "utf8").match(/(?<=^\| `)[a-z]+\.[a-z.]+(?=` \|)/gm);
  expect(rows?.toSorted()).toEqual(names.toSorted());
});
