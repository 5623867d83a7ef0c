import { ErrorCode, FindCoordinator } from "@varve/protocol";
import type { Failure } from "./errors.ts";
import { type Answer, type Handler, NODE_ID } from "./handler.ts";

const GROUP = 0;
const TRANSACTION = 1;

/** Not COORDINATOR_NOT_AVAILABLE, which clients retry for ever. */
const NONE: Failure = {
  errorCode: ErrorCode.UNSUPPORTED_VERSION,
  errorMessage: "Varve does not serve share groups. Use a consumer group.",
};

/** This server runs every group and transaction. Whether the client may use one, its next call finds out. */
export const findCoordinator: Handler<typeof FindCoordinator> = {
  api: FindCoordinator,

  handle({ keyType, keys }, { endpoint }): Answer<typeof FindCoordinator> {
    const found =
      keyType === GROUP || keyType === TRANSACTION ? { nodeId: NODE_ID, ...endpoint } : NONE;
    return { body: { ...found, coordinators: keys.map((key) => ({ key, ...found })) } };
  },
};
