import type { NewToken, Token, User } from "@varve/server/api";
import { type ReactNode, useState } from "react";
import { api, ask, inPath } from "../api/client.ts";
import { Action } from "../ui/action.tsx";
import { CopyButton } from "../ui/copy.tsx";
import { Input } from "../ui/fields.tsx";
import { Button, Empty, Notice, Panel } from "../ui/parts.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Clipped, Time } from "../ui/text.tsx";
import { duration } from "../ui/units.ts";

const route = api.users[":name"].tokens;

export function Tokens({ user: { name, tokens } }: { readonly user: User }): ReactNode {
  const [made, setMade] = useState<NewToken>();
  const columns: Column<Token>[] = [
    { name: "Token", kind: "fill", cell: ({ label }) => <Clipped>{label || "No label"}</Clipped> },
    { name: "Id", cell: ({ id }) => <code>{id}</code> },
    { name: "Made", kind: "number", cell: ({ createdAt }) => <Time at={createdAt} /> },
    {
      name: "Expires",
      kind: "number",
      cell: ({ expiresAt }) => (expiresAt === null ? "never" : <Time at={expiresAt} relative />),
    },
    { name: "Actions", kind: "actions", cell: (token) => <Revoke name={name} token={token} /> },
  ];
  const create = (
    <Action
      name="New token"
      needs="manage"
      title={`New token for ${name}`}
      verb="Create"
      run={async (values) => {
        const lifetime = values("lifetime").trim();
        const json = {
          label: values("label"),
          lifetimeMs: lifetime ? duration.parse(lifetime, "Lasts for") : undefined,
        };
        setMade(await ask(route.$post({ param: inPath({ name }), json })));
        return `Made a token for ${name}.`;
      }}
    >
      <p>It has this user’s rights.</p>
      <Input label="Label" name="label" maxLength={100} hint="What it is for." />
      <Input
        label="Lasts for"
        name="lifetime"
        defaultValue="90d"
        hint="Leave it empty to last until it is revoked."
      />
    </Action>
  );
  return (
    <Panel title="Tokens" aside={create}>
      <div className="stack">
        {made && (
          <Notice
            tone="info"
            title="Copy it now"
            action={
              <div className="controls">
                <CopyButton text={made.secret} />
                <Button onPress={() => setMade(undefined)}>Hide</Button>
              </div>
            }
          >
            It is not shown again. <code className="secret">{made.secret}</code>
          </Notice>
        )}
        <Table
          label="Tokens"
          columns={columns}
          rows={tokens}
          keyOf={({ id }) => id}
          empty={
            <Empty title="No tokens">
              A program sends one as <code>Authorization: Bearer SECRET</code>.
            </Empty>
          }
        />
      </div>
    </Panel>
  );
}

function Revoke({
  name,
  token: { id, label },
}: {
  readonly name: string;
  readonly token: Token;
}): ReactNode {
  return (
    <Action
      name="Revoke…"
      kind="danger"
      needs="manage"
      title={`Revoke ${label || id}?`}
      verb="Revoke"
      destructive
      run={async () => {
        await ask(route[":id"].$delete({ param: inPath({ name, id }) }));
        return `Revoked ${label || id}.`;
      }}
    >
      <p>Whatever uses it is refused from now on.</p>
    </Action>
  );
}
