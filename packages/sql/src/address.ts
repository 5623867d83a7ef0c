import { resolve } from "node:path";
import { unescape } from "node:querystring";
import { fileURLToPath, pathToFileURL } from "node:url";
import { BrokerError } from "@varve/broker";

const KINDS = new Map<string, Address["kind"]>([
  ["postgres:", "postgres"],
  ["postgresql:", "postgres"],
  ["mysql:", "mysql"],
  ["mariadb:", "mysql"],
]);

export interface Address {
  readonly kind: "postgres" | "mysql" | "sqlite";
  /** For the driver alone. */
  readonly url: string;
  /** For people: without the password, and without the parameters, where one may stand too. */
  readonly location: string;
  /** What must never be shown, should a driver quote it. */
  readonly secrets: readonly string[];
}

/** No error quotes the URL: in one that is wrong, a password may be anywhere. */
export function addressOf(given: string): Address {
  if (given.startsWith("file:")) return fileAddress(given);
  const url = URL.canParse(given) ? new URL(given) : undefined;
  const kind = KINDS.get(url?.protocol ?? "");
  if (!url || !kind || isAmbiguous(url) || !given.includes("://")) {
    throw unusable(
      "Write it as postgres://USER:PASSWORD@HOST:PORT/DATABASE, as mysql://…, or as file:PATH; " +
        "in a password, write / as %2F, ? as %3F, # as %23 and % as %25",
    );
  }
  const { protocol, username, password, host, pathname, searchParams } = url;
  const hidden = [...searchParams].filter(([name]) => /pass/i.test(name)).map(([, value]) => value);
  const secrets = [password, unescape(password), ...hidden].filter((secret) => secret !== "");
  const location = `${protocol}//${username && `${username}@`}${host}${pathname}`;
  return { kind, url: given, location, secrets };
}

/** After a bare /, ? or # in a password, its start would be taken for the port, and shown. */
function isAmbiguous({ pathname, search, hash }: URL): boolean {
  // Only a parameter's value may have an @, as a user's name does on some clouds.
  const stray = pathname === "" ? /@/ : /^[^=]*@/;
  return hash !== "" || pathname.includes("@") || stray.test(search);
}

function fileAddress(given: string): Address {
  let path = given.slice("file:".length);
  if (path === "" || path.includes("?") || path === ":memory:")
    throw unusable("For SQLite, write file: and a file's path, without parameters");
  try {
    path = path.startsWith("//") ? fileURLToPath(given) : resolve(path);
  } catch {
    throw unusable("For SQLite, write file:PATH, or file:///PATH with three slashes");
  }
  return { kind: "sqlite", url: pathToFileURL(path).href, location: `file:${path}`, secrets: [] };
}

function unusable(cure: string): BrokerError {
  return new BrokerError("BROKER_INVALID_ARGUMENT", `The database's URL cannot be used. ${cure}.`);
}
