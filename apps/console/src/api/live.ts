import { createParser } from "eventsource-parser";
import { useEffect, useState, useSyncExternalStore } from "react";
import { noticeLapse } from "./cache.ts";
import { type ApiError, SILENT, UNREACHABLE, refusalOf } from "./client.ts";

/** The server sends at least every 2 s, so a silence this long is a connection that has died. */
const SILENCE_MS = 6000;
const RETRY_MS = 1000;

export type Connection =
  | { readonly status: "connecting" | "live" }
  | { readonly status: "lost"; readonly reason: string };

/** One of the API's streams of server-sent events, and how its events add up to a value. */
export interface Feed<Event, Value> {
  open(signal: AbortSignal): Promise<Pick<Response, "ok" | "status" | "headers" | "body" | "json">>;
  /** `previous` is undefined at the first event of each connection. */
  fold(previous: Value | undefined, event: Event): Value;
}

export interface Live<Value> {
  readonly connection: Connection;
  /** The latest, which stays while the connection is lost. */
  readonly value?: Value;
  /** When it arrived, by this browser's clock. */
  readonly receivedAt?: number;
  /** The server answered, and the answer was no. */
  readonly refusal?: ApiError;
}

/** Follows a feed, reconnecting for ever. A hidden tab disconnects, and so costs the broker nothing. */
export function useLive<Event, Value>(feed: Feed<Event, Value>): Live<Value> {
  const [live, setLive] = useState<Live<Value>>({ connection: { status: "connecting" } });
  const visible = useSyncExternalStore(onVisibilityChange, () => !document.hidden);

  useEffect(() => {
    if (!visible) return undefined;
    const stop = new AbortController();
    void follow(feed, stop.signal, (change) => setLive((old) => ({ ...old, ...change })));
    return () => {
      stop.abort();
      setLive((old) => ({ ...old, connection: { status: "connecting" } }));
    };
  }, [feed, visible]);

  return live;
}

function onVisibilityChange(listener: () => void): () => void {
  document.addEventListener("visibilitychange", listener);
  return () => document.removeEventListener("visibilitychange", listener);
}

async function follow<Event, Value>(
  feed: Feed<Event, Value>,
  stop: AbortSignal,
  update: (change: Live<Value>) => void,
): Promise<void> {
  while (!stop.aborted) {
    const end = await readUntilLost(feed, stop, (value) =>
      update({ connection: { status: "live" }, value, receivedAt: Date.now(), refusal: undefined }),
    );
    if (stop.aborted) return;
    if (typeof end !== "string") {
      noticeLapse(end);
      update({ connection: { status: "live" }, value: undefined, refusal: end });
      return;
    }
    update({ connection: { status: "lost", reason: end } });
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

/** Resolves to why the connection ended, or to a refusal that trying again would not change. */
async function readUntilLost<Event, Value>(
  feed: Feed<Event, Value>,
  stop: AbortSignal,
  onValue: (value: Value) => void,
): Promise<string | ApiError> {
  const attempt = new AbortController();
  let watchdog = setTimeout(() => attempt.abort(), SILENCE_MS);
  let value: Value | undefined;
  const parser = createParser({
    onEvent({ data }) {
      value = feed.fold(value, JSON.parse(data) as Event);
      onValue(value);
    },
  });

  try {
    const response = await feed.open(AbortSignal.any([stop, attempt.signal]));
    if (!response.ok || !response.body) {
      const refusal = await refusalOf(response);
      return refusal.status < 500 ? refusal : refusal.message;
    }
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let read = await reader.read(); !read.done; read = await reader.read()) {
      clearTimeout(watchdog);
      watchdog = setTimeout(() => attempt.abort(), SILENCE_MS);
      parser.feed(read.value);
    }
    return "The server ended the stream.";
  } catch {
    return attempt.signal.aborted ? SILENT : UNREACHABLE;
  } finally {
    clearTimeout(watchdog);
    attempt.abort();
  }
}
