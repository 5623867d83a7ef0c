import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { ClientResponse } from "hono/client";
import { useState } from "react";
import { SESSION, noticeLapse } from "./cache.ts";
import { ApiError, type Success, ask } from "./client.ts";
import type { Connection, Live } from "./live.ts";

const POLL_MS = 2000;
const TIMEOUT_MS = 10_000;

export interface Resource<Value> extends Live<Value> {
  /** The value is still that of the previous key: the page before, say. */
  readonly outdated: boolean;
}

interface Options {
  /** For what costs the broker a read of the log, or should keep still while it is studied. */
  readonly once?: boolean;
  readonly everyMs?: number;
  readonly enabled?: boolean;
  /** Someone decides by it, so an earlier answer is never shown in its place. */
  readonly preview?: boolean;
}

/** Reads from the API, and again every 2 s while the tab is visible. */
export function useResource<Response extends ClientResponse<unknown>>(
  key: readonly [name: string, ...unknown[]],
  read: (options: { readonly init: RequestInit }) => Promise<Response>,
  { once = false, everyMs = POLL_MS, enabled, preview }: Options = {},
): Resource<Success<Response>> {
  const { data, error, dataUpdatedAt, isPlaceholderData } = useQuery<Success<Response>, ApiError>({
    queryKey: key,
    enabled,
    ...(preview && { gcTime: 0 }),
    async queryFn({ signal }) {
      const init = { signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]) };
      try {
        return await ask(read({ init }));
      } catch (failure) {
        if (failure instanceof ApiError && key[0] !== SESSION) noticeLapse(failure);
        throw failure;
      }
    },
    placeholderData: keepPreviousData,
    refetchOnWindowFocus: !once,
    refetchInterval: ({ state }) =>
      state.error && isPassing(state.error) ? POLL_MS : !once && everyMs,
  });

  // A read that is tried again has no error while it runs, though nothing is known to be better.
  const [failure, setFailure] = useState(error);
  const settled = error ?? (data === undefined || isPlaceholderData ? failure : null);
  if (settled !== failure) setFailure(settled);

  const refusal = settled && !isPassing(settled) ? settled : undefined;
  let connection: Connection = { status: data === undefined && !refusal ? "connecting" : "live" };
  if (settled && !refusal) connection = { status: "lost", reason: settled.message };
  return {
    connection,
    refusal,
    value: refusal ? undefined : data,
    receivedAt: dataUpdatedAt || undefined,
    outdated: isPlaceholderData,
  };
}

function isPassing(error: ApiError): boolean {
  return error.code === "NO_ANSWER" || error.status === 503;
}
