import type { Broker, TimedOffset } from "@varve/broker";
import { ErrorCode, ListOffsets, OffsetQuery } from "@varve/protocol";
import { translate } from "./errors.ts";
import type { Answer, Handler } from "./handler.ts";
import { repeated } from "./repeats.ts";

type Found = Partial<TimedOffset> & { readonly errorCode?: number };

const FIRST_VERSION_WITH_MAX_TIMESTAMP = 7;

export const listOffsets: Handler<typeof ListOffsets> = {
  api: ListOffsets,

  async handle(request, { broker }, version): Promise<Answer<typeof ListOffsets>> {
    const lowestQuery =
      version < FIRST_VERSION_WITH_MAX_TIMESTAMP ? OffsetQuery.EARLIEST : OffsetQuery.MAX_TIMESTAMP;
    const twice = repeated(
      request.topics.flatMap(({ name, partitions }) =>
        partitions.map((each) => `${each.partition} ${name}`),
      ),
    );
    const topics = [];
    for (const { name, partitions: asked } of request.topics) {
      const partitions = [];
      // One at a time, since a look-up by time may inflate a batch.
      for (const { partition, timestamp } of asked) {
        let found: Found | undefined;
        if (twice.has(`${partition} ${name}`)) found = { errorCode: ErrorCode.INVALID_REQUEST };
        else if (timestamp < lowestQuery) found = { errorCode: ErrorCode.UNSUPPORTED_VERSION };
        else found = await find(broker, name, partition, timestamp).catch(translate);
        partitions.push({ partition, ...found });
      }
      topics.push({ name, partitions });
    }
    return { body: { topics } };
  },
};

async function find(
  broker: Broker,
  topic: string,
  partition: number,
  time: number,
): Promise<Found | undefined> {
  switch (time) {
    case OffsetQuery.EARLIEST:
      return { offset: broker.offsets(topic, partition).start };
    case OffsetQuery.LATEST:
      return { offset: broker.offsets(topic, partition).end };
    case OffsetQuery.MAX_TIMESTAMP:
      return broker.offsetOfMaxTime(topic, partition);
    default:
      return broker.offsetAtTime(topic, partition, Math.min(time, Number.MAX_SAFE_INTEGER));
  }
}
