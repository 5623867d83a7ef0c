// A transactional id is the user's who first started a producer with it. So nobody fences another's.

import { BrokerError, quote } from "../../errors.ts";
import type { KafkaTransactions, TransactionalProducer } from "../../kafka-transactions/types.ts";
import { pageLimit } from "../../pages.ts";
import { audited } from "./audit.ts";
import type { Gate } from "./gate.ts";
import { requireMember, withConsumable } from "./groups.ts";
import { checked, checkedNow, refusalsOf, type Rules, toBroker } from "./rules.ts";

const LOOKED_AT = 1000;

export const KAFKA_TRANSACTIONS: Rules<KafkaTransactions> = {
  init: (init, gate) => async (transactionalId, options) => {
    const owner = requireOwner(gate, { transactionalId });
    return init(transactionalId, { ...options, owner: owner ?? gate.pass.name });
  },
  addPartitions: (addPartitions, gate) => async (producer, partitions) => {
    requireOwner(gate, producer);
    const refusals = refusalsOf(gate, "produce", partitions);
    if (refusals.size === 0) return addPartitions(producer, partitions);
    return partitions.map(({ topic }) => refusals.get(topic));
  },
  addGroup: checked((gate, producer: TransactionalProducer, group: string) => {
    requireOwner(gate, producer);
    requireMember(gate, group);
  }),
  commitOffsets: (commitOffsets, gate) => async (producer, group, offsets, by) => {
    requireOwner(gate, producer);
    requireMember(gate, group);
    return withConsumable(gate, offsets, (allowed) => commitOffsets(producer, group, allowed, by));
  },
  end: checked((gate, producer: TransactionalProducer) => void requireOwner(gate, producer)),

  pendingOffsets: checkedNow((gate, _group: string, topic: string) => gate.require("read", topic)),
  ownerOf: checkedNow(toBroker("manage")),
  list:
    (list, gate) =>
    (options = {}) => {
      gate.requireLogin();
      if (gate.may("observe")) return list(options);
      const { kafkaTransactions } = gate.guarded.broker;
      return list({ limit: LOOKED_AT })
        .filter(
          ({ transactionalId }) => kafkaTransactions.ownerOf(transactionalId) === gate.pass.name,
        )
        .slice(0, pageLimit(options));
    },
  abort: audited(toBroker("administer")),
};

/** Returns the id's owner, if it has one that is still a user. */
function requireOwner(
  gate: Gate,
  { transactionalId }: Pick<TransactionalProducer, "transactionalId">,
): string | undefined {
  gate.requireLogin();
  const { kafkaTransactions, users } = gate.guarded.broker;
  const named = kafkaTransactions.ownerOf(transactionalId);
  const owner =
    named === gate.pass.name || (named !== undefined && users.get(named)) ? named : undefined;
  const own = owner === undefined || owner === gate.pass.name;
  if (gate.may("administer") || (own && gate.pass.grant?.writes)) return owner;
  const why = own
    ? "Ask an admin for the right to produce"
    : "It is another user's; choose your own";
  const { message } = gate.refuse(
    `may not use the transactional id ${quote(transactionalId)}. ${why}`,
  );
  throw new BrokerError("BROKER_FORBIDDEN_TRANSACTIONAL_ID", message);
}
