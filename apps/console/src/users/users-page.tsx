import type { User } from "@varve/server/api";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { api, ask } from "../api/client.ts";
import { useResource } from "../api/resource.ts";
import { useSession } from "../api/session.ts";
import { Action } from "../ui/action.tsx";
import { Input } from "../ui/fields.tsx";
import { Loaded, Page } from "../ui/page.tsx";
import { SkipPager, useSkip } from "../ui/pager.tsx";
import { Badge, Empty } from "../ui/parts.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Clipped, Count, Time } from "../ui/text.tsx";
import { PasswordField, ROLES, RightsFields, describePatterns, rightsIn } from "./rights.tsx";

const COLUMNS: Column<User>[] = [
  {
    name: "User",
    cell: ({ name }) => (
      <Link to={`/users/${encodeURIComponent(name)}`}>
        <Clipped>{name}</Clipped>
      </Link>
    ),
  },
  {
    name: "Role",
    cell: ({ role }) => <Badge tone={role === "client" ? "idle" : "info"}>{ROLES[role]}</Badge>,
  },
  { name: "Sends to", cell: (user) => <Clipped>{describePatterns(user, "produce")}</Clipped> },
  {
    name: "Consumes from",
    kind: "fill",
    cell: (user) => <Clipped>{describePatterns(user, "consume")}</Clipped>,
  },
  { name: "Tokens", kind: "number", cell: ({ tokens }) => <Count value={tokens.length} /> },
  { name: "Added", kind: "number", cell: ({ createdAt }) => <Time at={createdAt} /> },
];

export function UsersPage(): ReactNode {
  const session = useSession();
  const query = useSkip();
  const page = useResource(["users", query], (options) => api.users.$get({ query }, options));
  return (
    <Page
      title="Users"
      live={page}
      subtitle={session?.may.manage === false && "Only an admin sees the others"}
      actions={<AddUser first={session?.loginRequired === false} />}
    >
      <Loaded from={page}>
        {({ users, total }) => (
          <div className="panel">
            <Table
              label="Users"
              columns={COLUMNS}
              rows={users}
              keyOf={({ name }) => name}
              empty={
                <Empty title="No users, and so no login">
                  Whoever reaches this broker may use it. Add an admin, and from then on the
                  console, the API and every client must log in.
                </Empty>
              }
            />
            <SkipPager total={total} />
          </div>
        )}
      </Loaded>
    </Page>
  );
}

function AddUser({ first }: { readonly first: boolean }): ReactNode {
  return (
    <Action
      name="New user"
      kind="primary"
      needs="manage"
      title={first ? "Add the first admin" : "New user"}
      verb="Add"
      run={async (values) => {
        const login = { name: values("name").trim(), password: values("password") };
        await ask(
          api.users.$post({
            json: { ...login, ...(first ? { role: "admin" } : rightsIn(values)) },
          }),
        );
        if (!first) return `Added ${login.name}.`;
        await ask(api.session.$post({ json: login }));
        return `Added ${login.name}, and logged you in.`;
      }}
    >
      {first && (
        <p>
          From then on everyone must log in.{" "}
          <strong>Clients that have no password are refused at once.</strong>
        </p>
      )}
      <Input
        label="Name"
        name="name"
        required
        maxLength={64}
        hint="Letters, digits, “.”, “_”, “@” and “-”."
      />
      <PasswordField />
      {!first && <RightsFields now={{ role: "client", produce: [], consume: [] }} />}
    </Action>
  );
}
