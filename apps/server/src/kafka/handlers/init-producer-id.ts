import { ErrorCode, InitProducerId } from "@varve/protocol";
import { invalidRequest, translate } from "./errors.ts";
import type { Answer, Handler } from "./handler.ts";

/** The one error of this call that every client waits out. */
const TRY_AGAIN = {
  BROKER_BUSY: ErrorCode.COORDINATOR_LOAD_IN_PROGRESS,
  BROKER_FULL: ErrorCode.COORDINATOR_LOAD_IN_PROGRESS,
  BROKER_STORAGE_FAILED: ErrorCode.COORDINATOR_LOAD_IN_PROGRESS,
  BROKER_CLOSED: ErrorCode.COORDINATOR_LOAD_IN_PROGRESS,
};
const NO_TRANSACTIONS = invalidRequest(
  "Kafka's transactions are not served. Leave transactional.id unset, or use the SDK's transactions.",
);

export const initProducerId: Handler<typeof InitProducerId> = {
  api: InitProducerId,
  overlaps: true,

  async handle({ transactionalId }, { broker }): Promise<Answer<typeof InitProducerId>> {
    if (transactionalId !== null) return { body: NO_TRANSACTIONS };
    try {
      return { body: { producerId: await broker.newProducerId(), producerEpoch: 0 } };
    } catch (error) {
      return { body: translate(error, TRY_AGAIN) };
    }
  },
};
