import { QueryClient } from "@tanstack/react-query";
import type { ApiError } from "./client.ts";

export const SESSION = "session";

export const cache = new QueryClient({
  defaultOptions: {
    // The broker is often on this machine, and so within reach of a browser that is "offline".
    queries: { retry: false, networkMode: "always", gcTime: 60_000 },
    mutations: { networkMode: "always" },
  },
});

/** After a change. Resolves once what is on the screen has been read again. */
export function refresh(): Promise<void> {
  return cache.invalidateQueries();
}

/** A login that has lapsed shows first as some other call's refusal. */
export function noticeLapse(error: ApiError): void {
  if (error.status === 401) void cache.invalidateQueries({ queryKey: [SESSION] });
}

/** What one user was shown must not be left for the next. */
export function forgetViews(): void {
  cache.removeQueries({ predicate: ({ queryKey }) => queryKey[0] !== SESSION });
}
