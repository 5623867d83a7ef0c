import type { Session } from "@varve/server/api";
import { createContext, use } from "react";

/** What an action or a page takes. The server decides; the console only spares a certain refusal. */
export type Need = keyof Session["may"] | "nothing" | { readonly produce: string };

/** Undefined while the server cannot say, as during recovery. */
export const SessionContext = createContext<Session | undefined>(undefined);

export function useSession(): Session | undefined {
  return use(SessionContext);
}

export function allows(session: Session, need: Need): boolean {
  const { may, rights } = session;
  if (typeof need === "string") return need === "nothing" || may[need];
  return may.administer || (rights?.produce ?? []).some((each) => matches(each, need.produce));
}

/** Why this user may not, or undefined if they may. */
export function useBarrier(need: Need = "administer"): string | undefined {
  const session = useSession();
  if (session && allows(session, need)) return undefined;
  return typeof need === "object"
    ? "You have no right to send to this topic."
    : "Only an admin may do this.";
}

/** `*` stands for any run of characters. */
function matches(pattern: string, name: string): boolean {
  const [first = "", ...rest] = pattern.split("*");
  const last = rest.pop();
  if (last === undefined) return name === first;
  let at = first.length;
  for (const piece of rest) {
    const found = name.indexOf(piece, at);
    if (found < 0) return false;
    at = found + piece.length;
  }
  return name.startsWith(first) && name.slice(at).endsWith(last);
}
