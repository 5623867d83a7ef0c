import type { Broker } from "../types.ts";
import { Directory } from "./directory.ts";
import type { Guarded } from "./guard/gate.ts";
import { guardFor } from "./guard/principal.ts";
import { Logins } from "./login/logins.ts";
import type { StoredUsers } from "./records.ts";
import type { Users } from "./types.ts";
import { type AccessContext, UserAdmin } from "./users.ts";

const DECOY_SECRET_BYTES = 32;

/** The broker is not touched before a principal calls it, so it may still be under construction. */
export function startAccess(
  context: AccessContext,
  stored: StoredUsers,
  guarded: Omit<Guarded, "onEvent">,
): Pick<Broker, "users" | "access"> {
  const { users, ...parts } = startUsers(context, stored);
  const principalFor = guardFor({ ...guarded, onEvent: context.settings.onEvent });
  return { users, access: new Logins(context, { ...parts, principalFor }) };
}

export function startUsers(
  context: AccessContext,
  stored: StoredUsers,
): { users: Users; directory: Directory; decoySecret: Uint8Array } {
  const directory = new Directory(stored.records, context.time);
  const decoySecret = stored.decoySecret ?? context.settings.randomBytes(DECOY_SECRET_BYTES);
  return { users: new UserAdmin(context, directory, decoySecret), directory, decoySecret };
}
