// A producer's batch for `__varve_delay`: each of its messages becomes a timer.

import {
  bytesAlone,
  type DecodedRecord,
  DELAY_TOPIC,
  HEADER,
  decodeBatch,
} from "@varve/protocol/records";
import type { Context } from "../context.ts";
import { answerOf, type Decided } from "../decisions.ts";
import { BrokerError } from "../errors.ts";
import type { Change } from "../journal.ts";
import { asBrokerError } from "../messages/errors.ts";
import { headerText } from "../messages/labels.ts";
import { type Parcel, parcelOf, requireFewPatterns } from "../messages/parcel.ts";
import { DELAYED, INSTRUCTION_BYTES } from "../parking/topics.ts";
import { SEQUENCE_BYTES, type Sequenced, type Sequences } from "../producers/sequences.ts";
import type { ProduceOutcome, RefusedMessage, Topics } from "../types.ts";
import type { TimerBook } from "./book.ts";
import { TIMER_STATE_BYTES, type TimerEdits } from "./edits.ts";
import { checkSchedule, isScheduled } from "./schedule.ts";

const MESSAGES_MAX = 20_000;

export interface Scheduling {
  readonly context: Context;
  readonly topics: Topics;
  readonly sequences: Sequences;
  readonly book: TimerBook;
}

/** Never rejects. */
export function scheduleBatch(
  parts: Scheduling,
  write: Sequenced,
  objection: BrokerError | undefined,
): Promise<ProduceOutcome> {
  const { context, sequences, book } = parts;
  const decide = async (
    change: Change,
    { parcels, refused }: Unpacked,
  ): Promise<Decided<ProduceOutcome>> => {
    const edits = await book.edit(parcels);
    return sequences.atHand([write], () => {
      // First, since a repeat gets its first answer even if a topic has gone since.
      const stored = sequences.check(write, "in parts");
      const error = objection ?? refused[0]?.error;
      if (error && stored.count < write.batch.recordCount)
        return context.decisions.submit(change, { error, refused });
      return store(parts, write, { change, edits, parcels, ...stored });
    });
  };
  // In the order of the calls, but outside the decision, since a topic may have to be created.
  const begin = async (): Promise<Decided<ProduceOutcome>> => {
    const unpacked = objection ? { parcels: [], refused: [] } : await unpack(parts, write);
    return context.decisions.begin((change) => decide(change, unpacked));
  };
  return book.arriving
    .run(begin)
    .then(answerOf)
    .catch((error: unknown) => ({ error: asBrokerError(error) }));
}

interface Unpacked {
  readonly parcels: Parcel[];
  readonly refused: RefusedMessage[];
}

async function unpack(parts: Scheduling, { batch }: Sequenced): Promise<Unpacked> {
  if (batch.recordCount > MESSAGES_MAX) {
    const message = `The batch schedules ${batch.recordCount} messages, and the limit is ${MESSAGES_MAX}. Send smaller batches.`;
    throw new BrokerError("BROKER_TOO_LARGE", message);
  }
  const parcels: Parcel[] = [];
  const refused: RefusedMessage[] = [];
  const records = await decodeBatch(batch.bytes, { verifyCrc: false });
  requireFewPatterns(records);
  for (const [index, record] of records.entries()) {
    try {
      const name = destinationOf(record);
      if (!parts.context.catalog.get(name)) await parts.topics.ensure(name);
      const parcel = parcelOf(parts.context, parts.context.catalog.require(name), record);
      if (!isScheduled(parcel.instructions)) checkSchedule(parts.context, parcel.instructions);
      parcels.push(parcel);
    } catch (cause) {
      const error = asBrokerError(cause);
      if (error.retriable || error.code === "BROKER_CLOSED") throw error;
      refused.push({ index, error });
    }
  }
  return { parcels, refused };
}

function destinationOf(record: DecodedRecord): string {
  const name = headerText(record, HEADER.topic);
  if (name !== undefined) return name;
  const message = `A message for ${DELAY_TOPIC} has no ${HEADER.topic} header. Name the topic that it is to appear in.`;
  throw new BrokerError("BROKER_INVALID_SCHEDULE", message);
}

interface Rest {
  readonly change: Change;
  readonly edits: TimerEdits;
  readonly parcels: readonly Parcel[];
  /** Those of them that an earlier try has stored, and from which offset. */
  readonly count: number;
  readonly baseOffset: number;
}

/** In several commits if need be. Each notes how far it got, so that a retry stores the rest. */
function store(
  { context, sequences }: Scheduling,
  write: Sequenced,
  { change: first, edits, parcels, ...stored }: Rest,
): Decided<ProduceOutcome> {
  const { engine, journal, decisions } = context;
  const baseOffset = stored.count > 0 ? stored.baseOffset : first.nextOffset(DELAYED);
  const outcome = { baseOffset, startOffset: engine.offsets(DELAYED).start };
  if (stored.count === write.batch.recordCount) return decisions.submit(first, outcome);

  let change = first;
  const submit = (count: number): Decided<ProduceOutcome> => {
    edits.seal(change);
    sequences.note(change, write, { count, baseOffset });
    return decisions.submit(change, outcome);
  };
  for (const [at, parcel] of parcels.entries()) {
    if (at < stored.count) continue;
    const needed =
      bytesAlone(parcel.record) + INSTRUCTION_BYTES + TIMER_STATE_BYTES + SEQUENCE_BYTES;
    if (change.bytes > 0 && change.bytes + edits.sealBytes + needed > engine.maxCommitBytes) {
      // If this one fails, so does the last.
      submit(at);
      change = journal.begin();
    }
    edits.schedule(change, parcel);
  }
  return submit(parcels.length);
}
