import type { Broker } from "../../types.ts";
import type { Pass } from "../directory.ts";
import type { BrokerAction, Origin, Principal, Rights, TopicAction } from "../types.ts";
import { BROKER } from "./broker.ts";
import { Gate, type Guarded } from "./gate.ts";
import { guard } from "./rules.ts";
import { SubscriptionTopics } from "./subscription-topics.ts";

export function guardFor(
  broker: Broker,
  onEvent: Guarded["onEvent"],
): (pass: Pass, origin: Origin) => Principal {
  const guarded = { broker, onEvent, subscriptionTopics: new SubscriptionTopics(broker) };
  return (pass, origin) => {
    const gate = new Gate(guarded, pass, origin);
    return {
      name: pass.name,
      ended: pass.ended,
      broker: guard(broker, BROKER, gate, ""),
      get rights(): Rights | undefined {
        return pass.grant?.rights;
      },
      may: (action: BrokerAction | TopicAction, topic?: string) => gate.may(action, topic),
      require: (action: BrokerAction | TopicAction, topic?: string) => gate.require(action, topic),
    };
  };
}
