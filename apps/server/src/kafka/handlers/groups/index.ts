import type { Handler } from "../handler.ts";
import { deleteGroups, describeGroups, listGroups } from "./admin.ts";
import { heartbeat, joinGroup, leaveGroup, syncGroup } from "./members.ts";
import { offsetCommit, offsetDelete, offsetFetch } from "./offsets.ts";

export const GROUP_HANDLERS: readonly Handler[] = [
  joinGroup,
  syncGroup,
  heartbeat,
  leaveGroup,
  offsetCommit,
  offsetFetch,
  offsetDelete,
  describeGroups,
  listGroups,
  deleteGroups,
];
