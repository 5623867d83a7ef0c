import { isUtf8 } from "node:buffer";
import type { IncomingMessage } from "node:http";
import type { MiddlewareHandler } from "hono";
import { HttpError } from "../problem.ts";
import type { Env } from "./route.ts";

const MIB = 1024 * 1024;
/** The largest message that a broker can be set to take, in base64. */
const SEND_BYTES_MAX = 24 * MIB;
const BODY_BYTES_MAX = MIB;
/** Anyone may try to log in. */
const LOGIN_BYTES_MAX = 16 * 1024;
const ALL_BODIES_BYTES_MAX = 64 * MIB;

/** Reads each request's body, within a limit for it and one for all that are being handled. */
export function jsonBodies(): MiddlewareHandler<Env> {
  let held = 0;
  return async (c, next) => {
    const { incoming } = c.env;
    const { "content-length": length = "0", "transfer-encoding": chunked } = incoming.headers;
    if (chunked === undefined && Number(length) === 0) return next();
    if (!/^application\/json\s*(;|$)/i.test(c.req.header("content-type") ?? "")) {
      const detail = "Send the body with Content-Type: application/json, as curl --json does.";
      throw new HttpError("HTTP_NOT_JSON", detail);
    }

    const limit = limitAt(c.req.path);
    if (Number(length) > limit) throw tooLarge(limit);
    let taken = 0;
    try {
      const bytes = await read(incoming, (more) => {
        taken += more;
        held += more;
        if (taken > limit) throw tooLarge(limit);
        if (held > ALL_BODIES_BYTES_MAX) {
          const detail = "The server holds as many bytes of requests as it may; try again.";
          throw new HttpError("HTTP_BUSY", detail);
        }
      });
      // Where the validators look for it.
      Object.assign(c.req.bodyCache, { text: Promise.resolve(textOf(bytes)) });
      return await next();
    } finally {
      held -= taken;
    }
  };
}

function limitAt(path: string): number {
  if (path === "/api/v1/session") return LOGIN_BYTES_MAX;
  return path.endsWith("/messages") ? SEND_BYTES_MAX : BODY_BYTES_MAX;
}

async function read(incoming: IncomingMessage, count: (bytes: number) => void): Promise<Buffer> {
  const chunks: Buffer[] = [];
  try {
    // Destroying the request would take the socket along, before the refusal is written.
    for await (const chunk of incoming.iterator({ destroyOnReturn: false })) {
      count((chunk as Buffer).length);
      chunks.push(chunk as Buffer);
    }
  } catch (error) {
    if (error instanceof HttpError) throw error;
    throw new HttpError("HTTP_INVALID_REQUEST", "The body was cut short; send it again.");
  }
  return Buffer.concat(chunks);
}

/** Decoding would quietly replace the bytes that are not UTF-8. It drops a byte order mark. */
function textOf(bytes: Buffer): string {
  if (isUtf8(bytes)) return new TextDecoder().decode(bytes);
  const detail = "The body is not UTF-8, as JSON must be; convert it, or send bytes as base64.";
  throw new HttpError("HTTP_INVALID_REQUEST", detail);
}

function tooLarge(limit: number): HttpError {
  const detail = `The body is longer than ${limit} bytes; split it into several requests.`;
  return new HttpError("HTTP_TOO_LARGE", detail);
}
