import type { Api, Problem } from "@varve/server/api";
import { type ClientResponse, hc } from "hono/client";
import type { SuccessStatusCode } from "hono/utils/http-status";

export const api = hc<Api>(location.origin).api.v1;

export const UNREACHABLE = "The server cannot be reached.";
export const SILENT = "The server is not answering.";

/** A refusal by the server, or, with status 0, no answer at all. */
export class ApiError extends Error {
  override readonly name = "ApiError";
  readonly status: number;
  readonly code: string;

  constructor({ status, code, detail }: Omit<Problem, "title">) {
    super(detail);
    this.status = status;
    this.code = code;
  }
}

export type Success<Response> =
  Response extends ClientResponse<infer Body, infer Status>
    ? Status extends SuccessStatusCode
      ? Body
      : never
    : never;

/** The body of a call that succeeds. @throws ApiError */
export async function ask<Response extends ClientResponse<unknown>>(
  call: Promise<Response>,
): Promise<Success<Response>> {
  try {
    const response = await call;
    if (!response.ok) throw await refusalOf(response);
    return (response.status === 204 ? null : await response.json()) as Success<Response>;
  } catch (error) {
    if (error instanceof ApiError) throw error;
    const silent = error instanceof DOMException && error.name === "TimeoutError";
    throw new ApiError({ status: 0, code: "NO_ANSWER", detail: silent ? SILENT : UNREACHABLE });
  }
}

export async function refusalOf(
  response: Pick<Response, "status" | "headers" | "json">,
): Promise<ApiError> {
  const { status } = response;
  if (response.headers.get("content-type") === "application/problem+json") {
    return new ApiError((await response.json()) as Problem);
  }
  return new ApiError({ status, code: "NO_ANSWER", detail: `The server answered ${status}.` });
}

/** hono's client puts a path's parameters into the URL as they are. */
export function inPath<Name extends string>(params: Record<Name, string>): Record<Name, string> {
  const escaped = { ...params };
  for (const name in params) escaped[name] = encodeURIComponent(params[name]);
  return escaped;
}
