import { ACKNOWLEDGING } from "./acknowledging.ts";
import { DESTINATIONS } from "./destinations.ts";
import { FRAMES } from "./frames.ts";

export const SCENARIOS = [...FRAMES, ...DESTINATIONS, ...ACKNOWLEDGING];
