import { array, boolean, defineApi, int64, string } from "../../codec/index.ts";
import { firstVersion, KEY, outcome } from "./call.ts";

const token = {
  id: string,
  label: string,
  createdAt: int64,
  /** -1: never. */
  expiresAt: int64,
};

/** Responses about one user hold a list of one, which an error leaves empty. */
const users = array({
  name: string,
  role: string,
  produce: array(string),
  consume: array(string),
  createdAt: int64,
  tokens: array(token),
}).default([]);

/** The user with this name if there is one; or, for null, all that the caller may see. */
export const ListUsers = defineApi({
  key: KEY.ListUsers,
  name: "ListUsers",
  ...firstVersion,
  request: { name: string.nullable().default(null) },
  response: { ...outcome, users },
});

/** What is null stays as it is, or has its default in a new user. */
export const SaveUser = defineApi({
  key: KEY.SaveUser,
  name: "SaveUser",
  ...firstVersion,
  request: {
    name: string,
    create: boolean,
    password: string.nullable().default(null),
    role: string.nullable().default(null),
    produce: array(string).nullable().default(null),
    consume: array(string).nullable().default(null),
  },
  response: { ...outcome, users },
});

export const DeleteUser = defineApi({
  key: KEY.DeleteUser,
  name: "DeleteUser",
  ...firstVersion,
  request: { name: string },
  response: outcome,
});

export const CreateToken = defineApi({
  key: KEY.CreateToken,
  name: "CreateToken",
  ...firstVersion,
  request: {
    name: string,
    label: string.default(""),
    /** -1: until it is revoked. */
    lifetimeMs: int64.default(-1),
  },
  response: { ...outcome, tokens: array({ ...token, secret: string }).default([]) },
});

export const RevokeToken = defineApi({
  key: KEY.RevokeToken,
  name: "RevokeToken",
  ...firstVersion,
  request: { name: string, id: string },
  response: outcome,
});
