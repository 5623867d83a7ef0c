import { test } from "vitest";
import { seededRandom } from "../support/index.ts";
import { cli, expectRoundTrips, generateLines, sdk } from "../support/round-trip.ts";

const random = seededRandom();

test(`lines pass byte for byte between the CLI and the SDK (seed ${random.seed})`, () =>
  expectRoundTrips({ cli, sdk }, generateLines(random)));
