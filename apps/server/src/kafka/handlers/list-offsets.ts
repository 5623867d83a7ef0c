import type { Broker, Isolation, TimedOffset } from "@varve/broker";
import { ErrorCode, ListOffsets, OffsetQuery } from "@varve/protocol";
import { translate } from "./errors.ts";
import { isolationIn } from "./fetch.ts";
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
        else
          found = await find(broker, name, partition, timestamp, isolationIn(request)).catch(
            translate,
          );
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
  isolation: Isolation,
): Promise<Found | undefined> {
  const { start, end } = broker.offsets(topic, partition, isolation);
  if (time === OffsetQuery.EARLIEST) return { offset: start };
  if (time === OffsetQuery.LATEST) return { offset: end };
  const found = await (time === OffsetQuery.MAX_TIMESTAMP
    ? broker.offsetOfMaxTime(topic, partition)
    : broker.offsetAtTime(topic, partition, Math.min(time, Number.MAX_SAFE_INTEGER)));
  return found && found.offset < end ? found : undefined;
}
