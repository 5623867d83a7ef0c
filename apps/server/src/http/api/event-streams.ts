import type { ServerResponse } from "node:http";
import { finished } from "node:stream";
import type { Logger } from "pino";
import { HttpError } from "../problem.ts";

export const MAX_STREAMS = 32;

/** Server-sent events, for a bounded number of clients. */
export class EventStreams {
  readonly #logger: Logger;
  #open = 0;

  constructor(logger: Logger) {
    this.#logger = logger;
  }

  /** Asks for an event only once the socket has taken the one before, so nothing queues here. */
  respond(outgoing: ServerResponse, events: AsyncIterator<unknown, never>): Response {
    if (this.#open >= MAX_STREAMS) {
      throw new HttpError(
        "HTTP_TOO_MANY_STREAMS",
        `${MAX_STREAMS} live streams are open, which is the limit; close another console.`,
      );
    }
    this.#open++;
    finished(outgoing, () => this.#open--);

    let cancelled = false;
    const body = new ReadableStream<Uint8Array>(
      {
        pull: async (controller) => {
          try {
            const { value } = await events.next();
            if (!cancelled) controller.enqueue(Buffer.from(`data: ${JSON.stringify(value)}\n\n`));
          } catch (err) {
            this.#logger.error({ err }, "A stream of events failed");
            controller.close();
          }
        },
        cancel: () => void (cancelled = true),
      },
      { highWaterMark: 0 },
    );
    // The second header keeps nginx from holding events back.
    const headers = { "content-type": "text/event-stream", "x-accel-buffering": "no" };
    return new Response(body, { headers });
  }
}
