import { ErrorCode, FindCoordinator } from "@varve/protocol";
import type { Failure } from "./errors.ts";
import type { Handler } from "./handler.ts";

/** Not COORDINATOR_NOT_AVAILABLE, which clients retry for ever. */
const NONE: Failure = {
  errorCode: ErrorCode.UNSUPPORTED_VERSION,
  errorMessage:
    "Varve does not serve Kafka's groups or transactions. Assign partitions by hand, with no group id or transactional id.",
};

/** Always refuses. It is listed because older librdkafka otherwise sends lz4 uncompressed. */
export const findCoordinator: Handler<typeof FindCoordinator> = {
  api: FindCoordinator,
  handle: ({ keys }) => ({
    body: { ...NONE, coordinators: keys.map((key) => ({ key, ...NONE })) },
  }),
};
