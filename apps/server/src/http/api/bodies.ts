import { isUtf8 } from "node:buffer";
import type { IncomingMessage } from "node:http";
import type { RouteConfig } from "@hono/zod-openapi";
import type { Context, MiddlewareHandler } from "hono";
import { HttpError } from "../problem.ts";
import { JsonValues } from "./json-values.ts";
import type { Env } from "./route.ts";

const MIB = 1024 * 1024;
/** The largest message that a broker can be set to take, in base64. */
const SEND_BYTES_MAX = 24 * MIB;
const BODY_BYTES_MAX = MIB;
/** Never refused for want of room, so that senders cannot lock an operator out. */
const SMALL_BYTES = 16 * 1024;
const ALL_BODIES_BYTES_MAX = 64 * MIB;
const VALUES_MAX = 100_000;
const EMPTY = /^\s*(\{\s*\}\s*)?$/;

/** Reads each request's body, within a limit for its route and one for all that are being handled. */
export function jsonBodies(): (route: RouteConfig) => MiddlewareHandler<Env> {
  let held = 0;
  return (route) => async (c, next) => {
    const { incoming } = c.env;
    const { "content-length": length = "0", "transfer-encoding": chunked } = incoming.headers;
    if (chunked === undefined && Number(length) === 0) return next();
    if (!/^application\/json\s*(;|$)/i.test(c.req.header("content-type") ?? "")) {
      const detail = "Send the body with Content-Type: application/json, as curl --json does.";
      throw new HttpError("HTTP_NOT_JSON", detail);
    }

    const limit = limitOf(route, c);
    let taken = 0;
    const makeRoom = (size: number): void => {
      if (size > limit) throw tooLarge(limit);
      if (size <= Math.max(taken, SMALL_BYTES)) return;
      if (held - taken + size > ALL_BODIES_BYTES_MAX) {
        const detail = "The server holds as many bytes of requests as it may; try again.";
        throw new HttpError("HTTP_BUSY", detail);
      }
      held += size - taken;
      taken = size;
    };
    try {
      // At once, or several large bodies could each get half-way and all be refused.
      makeRoom(Number(length));
      const text = textOf(await read(incoming, makeRoom));
      // Otherwise a purge with {"dryRun":true} would purge.
      if (!route.request?.body && !EMPTY.test(text)) {
        throw new HttpError("HTTP_INVALID_REQUEST", "This route takes no body; leave it out.");
      }
      // Where the validators look for it.
      Object.assign(c.req.bodyCache, { text: Promise.resolve(text) });
      return await next();
    } finally {
      held -= taken;
    }
  };
}

function limitOf({ operationId, request }: RouteConfig, c: Context<Env>): number {
  // Anyone may try to log in.
  if (operationId === "logIn" || !request?.body) return SMALL_BYTES;
  if (operationId !== "sendMessages") return BODY_BYTES_MAX;
  // The broker would refuse it too, but only after the body had taken its room.
  c.var.principal.require("produce", c.req.param("topic") ?? "");
  return SEND_BYTES_MAX;
}

async function read(incoming: IncomingMessage, makeRoom: (size: number) => void): Promise<Buffer> {
  const chunks: Buffer[] = [];
  const values = new JsonValues();
  let size = 0;
  try {
    // Destroying the request would take the socket along, before the refusal is written.
    for await (const chunk of incoming.iterator({ destroyOnReturn: false })) {
      makeRoom((size += (chunk as Buffer).length));
      values.add(chunk as Buffer);
      if (values.count > VALUES_MAX) throw tooManyValues();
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

function tooManyValues(): HttpError {
  const detail = `The body has more than ${VALUES_MAX} JSON values; split it, or give each message's JSON as a string.`;
  return new HttpError("HTTP_TOO_LARGE", detail);
}
