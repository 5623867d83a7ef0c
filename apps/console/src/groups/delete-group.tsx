import type { ReactNode } from "react";
import { useNavigate } from "react-router";
import { ask } from "../api/client.ts";
import { Action } from "../ui/action.tsx";
import type { GroupName } from "../ui/links.tsx";
import { offsetsApi, paramOf, subscriptionApi } from "./routes.ts";

export function DeleteGroup({ name }: { readonly name: GroupName }): ReactNode {
  const { kind, topic, group } = name;
  const navigate = useNavigate();
  return (
    <Action
      name="Delete…"
      kind="danger"
      title={`Delete ${group}?`}
      verb="Delete"
      destructive
      confirmWith={group}
      run={async () => {
        await ask(
          (kind === "offsets" ? offsetsApi : subscriptionApi).$delete({ param: paramOf(name) }),
        );
        void navigate("/groups");
        return `Deleted ${group} from ${topic}.`;
      }}
    >
      <p>
        This forgets its place in {topic}
        {kind === "subscription" && ", its pending messages and its dead letters"}, and cannot be
        undone. Retention no longer waits for it.
      </p>
    </Action>
  );
}
