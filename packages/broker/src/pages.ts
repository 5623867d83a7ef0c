import { wholeNumber } from "./errors.ts";

/** A page that holds messages ends once it has this much. */
export const PAGE_BYTES = 8 * 1024 * 1024;

export function pageLimit({ limit = 100 }: { readonly limit?: number | undefined }): number {
  return wholeNumber("limit", limit, 1, 1000);
}
