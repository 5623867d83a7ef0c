import { ErrorCode, type Produce, type ResponseOf } from "@varve/protocol";
import { ClientError, messageOf } from "../errors.ts";
import { refusal, unanswered } from "../network/refusals.ts";

type Answer = ResponseOf<typeof Produce>["topics"][number]["partitions"][number];

/** What to do with a batch that was sent. */
export type Verdict =
  | { readonly kind: "stored"; readonly baseOffset: number }
  | { readonly kind: "retry" | "split" | "fail"; readonly error: ClientError };

/** Kafka's clients resend after these, though the batch may be in the log already. */
const MAY_HAVE_STORED: ReadonlySet<number> = new Set([
  ErrorCode.UNKNOWN_SERVER_ERROR,
  ErrorCode.REQUEST_TIMED_OUT,
  ErrorCode.NETWORK_EXCEPTION,
  ErrorCode.NOT_ENOUGH_REPLICAS_AFTER_APPEND,
  ErrorCode.KAFKA_STORAGE_ERROR,
]);

/** A batch is sent again only when the broker has said that it did not store it. */
export function verdictOn(answer: Answer | undefined, topic: string, messages: number): Verdict {
  if (answer === undefined) return { kind: "fail", error: outcomeUnknown(unanswered(topic)) };
  const { errorCode, errorMessage, baseOffset } = answer;
  if (errorCode === ErrorCode.NONE) return { kind: "stored", baseOffset };

  const error = refusal(errorCode, `Topic ${topic}`, errorMessage);
  if (MAY_HAVE_STORED.has(errorCode)) return { kind: "fail", error: outcomeUnknown(error) };
  if (error.code === "CLIENT_TOO_LARGE" && messages > 1) return { kind: "split", error };
  // The route may be stale, and asking for a new one creates the topic where that is allowed.
  // A batch that was damaged on its way is still whole here.
  const curable =
    error.retriable || error.code === "CLIENT_UNKNOWN_TOPIC" || error.code === "CLIENT_DAMAGED";
  return { kind: curable ? "retry" : "fail", error };
}

export function outcomeUnknown(cause: unknown): ClientError {
  const message = `The message may or may not be stored, so sending it again could repeat it. ${messageOf(cause)}`;
  return new ClientError("CLIENT_OUTCOME_UNKNOWN", message, { cause });
}
