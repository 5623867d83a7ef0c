import type { Broker, Message } from "@varve/broker";
import { nulled } from "../route.ts";
import type { Story } from "../schemas/search.ts";
import { messageOf } from "./preview.ts";

const SCHEDULED_AT = "varve-scheduled-at";

/** Nothing, if the message has gone since it was read. */
export async function storyOf(
  broker: Broker,
  message: Message,
  valueBytes: number,
): Promise<Story | undefined> {
  const story = await broker.inspect.story(message.topic, message);
  if (!story) return undefined;
  const scheduled = message.headers.findLast(({ key }) => key === SCHEDULED_AT)?.value?.toString();
  return {
    message: messageOf(message, valueBytes),
    scheduledAt: /^\d{1,15}$/.test(scheduled ?? "") ? Number(scheduled) : null,
    ...nulled(story),
    groups: story.groups.map(nulled),
  };
}
