import { setTimeout as sleep } from "node:timers/promises";
import type { TopicPage } from "@varve/server/api";
import { wrongData } from "../../harness/errors.ts";

const POLL_MS = 2000;

/** What the Storage, Overview, Topics and Groups pages ask for, and a live tail of `topic`. */
export function requestsFor(topic: string): { streams: string[]; polls: string[] } {
  return {
    streams: ["storage/events", "overview/events", `topics/${topic}/messages/events`],
    polls: ["session", "storage/use", "topics?sort=size", `topics/${topic}`, "groups"],
  };
}

/** Runs `work` while the console's pages are open on the newest topic. Fails unless each was served. */
export async function whileWatched<Result>(
  url: string,
  work: () => Promise<Result>,
): Promise<Result> {
  const leaving = new AbortController();
  const { signal } = leaving;
  const open = async (path: string): Promise<Response> => {
    const response = await fetch(`${url}/api/v1/${path}`, { signal });
    if (!response.ok) throw wrongData(`${path} was answered with ${response.status}`);
    return response;
  };
  const { topics } = (await (await open("topics?limit=1000")).json()) as TopicPage;
  const newest = topics.reduce((one, other) => (one.id > other.id ? one : other));
  const { streams, polls } = requestsFor(newest.name);

  const served = new Set<string>();
  const follow = async (path: string, { body }: Response): Promise<void> => {
    for await (const _ of body ?? []) served.add(path);
    throw wrongData(`the stream ${path} ended`);
  };
  const poll = async (path: string): Promise<void> => {
    for (;;) {
      await (await open(path)).arrayBuffer();
      served.add(path);
      await sleep(POLL_MS, undefined, { signal });
    }
  };
  try {
    const opened = await Promise.all(
      streams.map(async (path) => [path, await open(path)] as const),
    );
    const watching = Promise.all([
      ...opened.map(([path, response]) => follow(path, response)),
      ...polls.map(poll),
    ]);
    // Only what is served during the work counts.
    served.clear();
    const result = await Promise.race([work(), watching as Promise<never>]);
    const unserved = [...streams, ...polls].filter((path) => !served.has(path));
    if (unserved.length > 0) throw wrongData(`nothing came from ${unserved.join(", ")}`);
    return result;
  } finally {
    leaving.abort();
  }
}
