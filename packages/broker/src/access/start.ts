import type { Context } from "../context.ts";
import type { Broker } from "../types.ts";
import { Directory } from "./directory.ts";
import { guardFor } from "./guard/principal.ts";
import { Logins } from "./login/logins.ts";
import type { StoredUsers } from "./records.ts";
import { UserAdmin } from "./users.ts";

const DECOY_SECRET_BYTES = 32;

/** `broker` is not touched before a principal calls it, so it may still be under construction. */
export function startAccess(
  context: Context,
  stored: StoredUsers,
  broker: Broker,
): Pick<Broker, "users" | "access"> {
  const { clock, randomBytes, onEvent } = context.settings;
  const directory = new Directory(stored.records, clock);
  const decoySecret = stored.decoySecret ?? randomBytes(DECOY_SECRET_BYTES);
  return {
    users: new UserAdmin(context, directory, decoySecret),
    access: new Logins(context, {
      directory,
      decoySecret,
      principalFor: guardFor(broker, onEvent),
    }),
  };
}
