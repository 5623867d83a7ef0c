import { STATUS_CODES } from "node:http";
import type { Logger } from "pino";

const STATUS = {
  HTTP_INVALID_REQUEST: 400,
  HTTP_UNKNOWN_HOST: 403,
  HTTP_NOT_FOUND: 404,
  HTTP_METHOD_NOT_ALLOWED: 405,
  HTTP_INTERNAL_ERROR: 500,
  HTTP_RECOVERING: 503,
  HTTP_CLOSING: 503,
  HTTP_WRITING_STOPPED: 503,
  HTTP_TOO_MANY_STREAMS: 503,
  HTTP_CONSOLE_NOT_BUILT: 503,
} as const;

export type ProblemCode = keyof typeof STATUS;

export const PROBLEM_JSON = "application/problem+json";

/** Thrown by a handler to refuse a request. The message names the cause and the cure. */
export class HttpError extends Error {
  override readonly name = "HttpError";
  readonly code: ProblemCode;

  constructor(code: ProblemCode, message: string) {
    super(message);
    this.code = code;
  }

  /** As RFC 9457 describes it, with the stable `code` added. */
  toResponse(): Response {
    const status = STATUS[this.code];
    const problem = { title: STATUS_CODES[status], status, code: this.code, detail: this.message };
    return Response.json(problem, { status, headers: { "content-type": PROBLEM_JSON } });
  }
}

export function notFound(path: string): Response {
  const detail = `There is nothing at ${path}; /api/v1/openapi.json lists the API's routes.`;
  return new HttpError("HTTP_NOT_FOUND", detail).toResponse();
}

/** Anything but an `HttpError` is a bug: its text goes to the log, and not to the client. */
export function answerTo(error: unknown, path: string, logger: Logger): Response {
  if (error instanceof HttpError) return error.toResponse();
  logger.error({ err: error, path }, "An HTTP request failed");
  const detail = "The server failed to answer; its log has the cause.";
  return new HttpError("HTTP_INTERNAL_ERROR", detail).toResponse();
}
