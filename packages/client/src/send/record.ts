import type { RecordInput } from "@varve/protocol/records";
import { invalid, whole } from "../arguments.ts";
import { ClientError } from "../errors.ts";
import type { Payload, SendOptions } from "../types.ts";

/** A broker closes the connection on a request over 16 MiB, and would take other sends with it. */
const MESSAGE_BYTES_MAX = 15 * 1024 * 1024;
/** The two lengths before a header, at their longest. */
const HEADER_FRAMING_BYTES = 10;
const TIMESTAMP_MAX = 2 ** 52 - 1;

export interface Outgoing extends RecordInput {
  readonly key: Payload;
  readonly headers: SendOptions["headers"];
  readonly timestamp: number;
  readonly partition: number | undefined;
  /** Of the key, the value and the headers. */
  readonly sizeBytes: number;
}

/** Checks a message, so that nothing after this can fail on it and harm its batch. */
export function outgoing(value: Payload, options: SendOptions): Outgoing {
  const { key = null, headers, partition, timestamp = Date.now() } = options;
  let sizeBytes = sizeOf("The value", value) + sizeOf("The key", key);
  if (headers !== undefined) sizeBytes += sizeOfHeaders(headers);
  if (partition !== undefined) whole("partition", partition, 0, 2 ** 31 - 1);
  whole("timestamp", timestamp, 0, TIMESTAMP_MAX);
  if (sizeBytes > MESSAGE_BYTES_MAX) {
    const message = `The message has ${sizeBytes} bytes, and no broker takes over ${MESSAGE_BYTES_MAX}; split it.`;
    throw new ClientError("CLIENT_TOO_LARGE", message);
  }
  return { value, key, headers, timestamp, partition, sizeBytes };
}

/** For a message that must wait outside a batch: the caller may reuse its buffers meanwhile. */
export function copyOf(record: Outgoing): Outgoing {
  const headers = Object.entries(record.headers ?? {});
  return {
    ...record,
    value: copy(record.value),
    key: copy(record.key),
    headers:
      record.headers && Object.fromEntries(headers.map(([name, data]) => [name, copy(data)])),
  };
}

function copy(payload: Payload): Payload {
  return payload instanceof Uint8Array ? Buffer.from(payload) : payload;
}

function sizeOfHeaders(headers: Readonly<Record<string, Payload>>): number {
  if (typeof headers !== "object" || headers === null || Symbol.iterator in headers) {
    throw invalid("headers", headers, "a plain object");
  }
  let sizeBytes = 0;
  for (const [name, data] of Object.entries(headers)) {
    sizeBytes += HEADER_FRAMING_BYTES + Buffer.byteLength(name) + sizeOf(`Header ${name}`, data);
  }
  return sizeBytes;
}

function sizeOf(name: string, payload: Payload): number {
  if (typeof payload === "string") return Buffer.byteLength(payload);
  if (payload instanceof Uint8Array) return payload.length;
  if (payload === null) return 0;
  throw invalid(name, payload, "a string, bytes or null");
}
