import type { ReactNode } from "react";
import { api, ask } from "../api/client.ts";
import { useChange } from "../ui/action.tsx";
import { Input, type Values, valuesOf } from "../ui/fields.tsx";
import { Button, Notice } from "../ui/parts.tsx";

/** Stands in for whichever page was asked for, which then opens. */
export function LoginPage(): ReactNode {
  const { start, busy, error } = useChange(async (values: Values) => {
    const json = { name: values("name").trim(), password: values("password") };
    await ask(api.session.$post({ json }));
    return `Logged in as ${json.name}.`;
  });
  return (
    <form
      className="panel login stack"
      onSubmit={(event) => {
        event.preventDefault();
        if (!busy) start(valuesOf(event.currentTarget));
      }}
    >
      <title>Log in · Varve</title>
      <h1>Log in</h1>
      <Input label="Name" name="name" autoComplete="username" required autoFocus />
      <Input
        label="Password"
        name="password"
        type="password"
        autoComplete="current-password"
        required
      />
      {error && (
        <Notice tone="bad" title="Not logged in">
          {error.message}
        </Notice>
      )}
      <Button kind="primary" unavailable={busy}>
        Log in
      </Button>
    </form>
  );
}
