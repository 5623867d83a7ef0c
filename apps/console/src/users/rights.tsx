import type { Rights, Role } from "@varve/server/api";
import { type ReactNode, useState } from "react";
import { Input, Select, type Values } from "../ui/fields.tsx";

export const ROLES: Record<Role, string> = {
  admin: "Admin",
  "read-only": "Read-only",
  client: "Client",
};

const MEANINGS: Record<Role, string> = {
  admin: "May do everything.",
  "read-only": "May see every page and message, and change nothing beyond the patterns below.",
  client: "Has nothing but the patterns below.",
};

const PATTERNS = "Topic names, parted by spaces. * stands for anything, as in orders*.";

export function RightsFields({ now }: { readonly now: Rights }): ReactNode {
  const [role, setRole] = useState(now.role);
  return (
    <>
      <Select
        label="Role"
        name="role"
        options={ROLES}
        value={role}
        hint={MEANINGS[role]}
        onChange={(event) => setRole(event.target.value as Role)}
      />
      {role !== "admin" && (
        <>
          <Input
            label="May send to"
            name="produce"
            defaultValue={now.produce.join(" ")}
            hint={PATTERNS}
          />
          <Input label="May consume from" name="consume" defaultValue={now.consume.join(" ")} />
        </>
      )}
    </>
  );
}

export function rightsIn(values: Values): Rights {
  const patterns = (name: string): string[] =>
    values(name)
      .split(/[\s,]+/)
      .filter(Boolean);
  return {
    role: values("role") as Role,
    produce: patterns("produce"),
    consume: patterns("consume"),
  };
}

export function describePatterns(rights: Rights, action: "produce" | "consume"): string {
  return rights.role === "admin" ? "every topic" : rights[action].join(" ") || "none";
}

export function PasswordField(): ReactNode {
  return (
    <Input
      label="Password"
      name="password"
      type="password"
      autoComplete="new-password"
      minLength={8}
      required
      hint="At least 8 characters."
    />
  );
}
