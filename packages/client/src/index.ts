export { connect } from "./connect.ts";
export { ClientError, type ClientErrorCode } from "./errors.ts";
export type * from "./types.ts";
