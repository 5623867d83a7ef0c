import type { Inspector } from "../../inspect/types.ts";
import {
  checked,
  checkedNow,
  readable,
  requireListing,
  type Rules,
  toBroker,
  toTopic,
} from "./rules.ts";

export const INSPECT: Rules<Inspector> = {
  sizes: checked((gate, topics: readonly string[]) => {
    gate.requireLogin();
    for (const topic of topics) gate.require("see", topic);
  }),
  partitions: checked(toTopic("see")),
  story: checked(toTopic("read")),
  lagHistory: checkedNow(toTopic("read")),
  locate: checked(toTopic("read")),
  offsetGroup: checked(toTopic("read")),
  groups: (groups, gate) => async (topic) => {
    requireListing(gate, topic);
    return readable(gate, await groups(topic));
  },

  traffic: checkedNow(toBroker("observe")),
  status: checked(toBroker("observe")),
  history: checkedNow(toBroker("observe")),
  record: checked(toBroker("administer")),
  parked: checked(toBroker("observe")),
  frames: checked(toBroker("observe")),
  indexFiles: checked(toBroker("observe")),
};
