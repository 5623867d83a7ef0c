// The vocabulary in which messages are declared.
export { defineApi } from "./api.ts";
export { boolean, int8, int16, int32, int64, saturatingInt64, uuid } from "./scalars.ts";
export { array, bytes, records, string } from "./sized.ts";
