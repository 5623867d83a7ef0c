import type { Suite } from "../harness/session.ts";
import { growthSuite } from "./growth/suite.ts";
import { orderedSuite } from "./ordered/suite.ts";
import { produceSuite } from "./produce/suite.ts";
import { storeSuite } from "./store/suite.ts";

export const SUITES: readonly Suite[] = [produceSuite, storeSuite, orderedSuite, growthSuite];
