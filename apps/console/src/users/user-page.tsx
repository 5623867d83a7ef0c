import type { User } from "@varve/server/api";
import type { ReactNode } from "react";
import { useNavigate, useParams } from "react-router";
import { api, ask, inPath } from "../api/client.ts";
import { useResource } from "../api/resource.ts";
import { Action } from "../ui/action.tsx";
import { counted } from "../ui/format.ts";
import { Loaded, Page } from "../ui/page.tsx";
import { Fact, Facts, Panel } from "../ui/parts.tsx";
import { Time } from "../ui/text.tsx";
import { PasswordField, ROLES, RightsFields, describePatterns, rightsIn } from "./rights.tsx";
import { Tokens } from "./tokens.tsx";

const route = api.users[":name"];

interface Props {
  readonly user: User;
}

export function UserPage(): ReactNode {
  const { name = "" } = useParams();
  const found = useResource(["user", name], (options) =>
    route.$get({ param: inPath({ name }) }, options),
  );
  const { value } = found;
  return (
    <Page
      title={name}
      trail={[{ label: "Users", to: "/users" }]}
      live={found}
      actions={
        value && (
          <>
            <ChangePassword user={value} />
            <DeleteUser user={value} />
          </>
        )
      }
    >
      <Loaded from={found}>
        {(user) => (
          <div className="split">
            <Tokens key={user.name} user={user} />
            <Panel title="Rights" aside={<ChangeRights user={user} />}>
              <Facts>
                <Fact name="Role">{ROLES[user.role]}</Fact>
                <Fact name="Sends to">{describePatterns(user, "produce")}</Fact>
                <Fact name="Consumes from">{describePatterns(user, "consume")}</Fact>
                <Fact name="Added">
                  <Time at={user.createdAt} />
                </Fact>
              </Facts>
            </Panel>
          </div>
        )}
      </Loaded>
    </Page>
  );
}

function ChangeRights({ user }: Props): ReactNode {
  const { name } = user;
  return (
    <Action
      name="Change…"
      needs="manage"
      title={`Rights of ${name}`}
      verb="Save"
      run={async (values) => {
        await ask(route.$patch({ param: inPath({ name }), json: rightsIn(values) }));
        return `Saved the rights of ${name}.`;
      }}
    >
      <p>They apply at once, to the connections and tokens that this user already has.</p>
      <RightsFields now={user} />
    </Action>
  );
}

function ChangePassword({ user: { name } }: Props): ReactNode {
  return (
    <Action
      name="New password…"
      needs="manage"
      title={`New password for ${name}`}
      verb="Save"
      run={async (values) => {
        await ask(
          route.$patch({ param: inPath({ name }), json: { password: values("password") } }),
        );
        return `Changed the password of ${name}.`;
      }}
    >
      <p>The logins that were made with the old one end. Tokens go on working.</p>
      <PasswordField />
    </Action>
  );
}

function DeleteUser({ user: { name, tokens } }: Props): ReactNode {
  const navigate = useNavigate();
  return (
    <Action
      name="Delete…"
      kind="danger"
      needs="manage"
      title={`Delete ${name}?`}
      verb="Delete"
      destructive
      confirmWith={name}
      run={async () => {
        await ask(route.$delete({ param: inPath({ name }) }));
        void navigate("/users");
        return `Deleted ${name}.`;
      }}
    >
      <p>This user’s logins and {counted(tokens.length, "token")} stop working at once.</p>
    </Action>
  );
}
