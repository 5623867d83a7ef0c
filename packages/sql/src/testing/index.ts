export { Administrator } from "./administrator.ts";
export { DatabaseServer, type ServerKind, type ServerOptions } from "./servers.ts";
