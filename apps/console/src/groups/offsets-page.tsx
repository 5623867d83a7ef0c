import type { OffsetGroup } from "@varve/server/api";
import type { ReactNode } from "react";
import { useParams } from "react-router";
import { useResource } from "../api/resource.ts";
import { formatCount } from "../ui/format.ts";
import { Loaded, Page } from "../ui/page.tsx";
import { Figure, Figures } from "../ui/parts.tsx";
import { DeleteGroup } from "./delete-group.tsx";
import { LagCharts, LagFigures, Offsets } from "./lag.tsx";
import { OffsetMembers } from "./offset-members.tsx";
import { ResetGroup } from "./reset.tsx";
import { offsetsApi, paramOf, trailOf } from "./routes.ts";

/** A group that commits offsets, as Kafka's consumers do. */
export function OffsetsPage(): ReactNode {
  const { topic = "", group = "" } = useParams();
  const name = { kind: "offsets", topic, group } as const;
  const param = paramOf(name);
  const found = useResource(["offsets", param], (options) => offsetsApi.$get({ param }, options));
  return (
    <Page
      title={group}
      trail={trailOf(name)}
      live={found}
      subtitle="Commits offsets"
      actions={
        found.value && (
          <>
            <ResetGroup name={name} />
            <DeleteGroup name={name} />
          </>
        )
      }
    >
      <Loaded from={found}>
        {(of) => (
          <>
            <Figures>
              <LagFigures of={of} />
              <Figure name="Partitions" note="with a committed offset">
                {formatCount(of.partitions.length)}
              </Figure>
              <Figure name="Members" note={stateOf(of)}>
                {formatCount(of.members.length)}
              </Figure>
            </Figures>
            <LagCharts history={of.history} />
            <OffsetMembers of={of} />
            <Offsets of={of} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function stateOf({ state, generation }: OffsetGroup): string {
  if (state === "empty") return "none has joined";
  return state === "stable" ? `in generation ${formatCount(generation)}` : "rebalancing";
}
