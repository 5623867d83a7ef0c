import type { DecodedRecord } from "@varve/protocol/records";
import { separate, type Separated } from "../messages/instructions.ts";

/** A timer's message, as it is to be delivered. */
export interface Unparked
  extends Pick<DecodedRecord, "key" | "value">, Separated<DecodedRecord["headers"][number]> {}

export function unpark({ key, value, headers: all }: DecodedRecord): Unparked {
  const { instructions, headers } = separate(all);
  return { key, value, headers, instructions };
}
