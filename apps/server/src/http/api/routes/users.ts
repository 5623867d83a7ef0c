import { createRoute, z } from "@hono/zod-openapi";
import type * as Stored from "@varve/broker";
import { HttpError } from "../../problem.ts";
import { DONE, answers, router, takes } from "../route.ts";
import { SkipQuery } from "../schemas/common.ts";
import {
  NewToken,
  NewUser,
  type Token,
  TokenOptions,
  User,
  UserChanges,
  UserPage,
} from "../schemas/users.ts";

const params = z.object({ name: z.string() });

const listUsers = createRoute({
  operationId: "listUsers",
  method: "get",
  path: "/api/v1/users",
  summary: "The users, by name",
  description: "Whoever is no admin sees only themselves.",
  request: { query: SkipQuery },
  responses: answers(UserPage),
});

const createUser = createRoute({
  operationId: "createUser",
  method: "post",
  path: "/api/v1/users",
  summary: "Add a user",
  description: "The first must be an admin. From then on everyone has to log in.",
  request: { body: takes(NewUser) },
  responses: answers(User),
});

const getUser = createRoute({
  operationId: "getUser",
  method: "get",
  path: "/api/v1/users/{name}",
  summary: "A user, with their tokens",
  request: { params },
  responses: answers(User),
});

const changeUser = createRoute({
  operationId: "changeUser",
  method: "patch",
  path: "/api/v1/users/{name}",
  summary: "Change a user's password or rights",
  request: { params, body: takes(UserChanges) },
  responses: answers(User),
});

const deleteUser = createRoute({
  operationId: "deleteUser",
  method: "delete",
  path: "/api/v1/users/{name}",
  summary: "Delete a user, with their tokens and logins",
  request: { params },
  responses: DONE,
});

const createToken = createRoute({
  operationId: "createToken",
  method: "post",
  path: "/api/v1/users/{name}/tokens",
  summary: "Make a token that has the user's rights",
  request: { params, body: takes(TokenOptions) },
  responses: answers(NewToken),
});

const revokeToken = createRoute({
  operationId: "revokeToken",
  method: "delete",
  path: "/api/v1/users/{name}/tokens/{id}",
  summary: "Revoke a token",
  request: { params: params.extend({ id: z.string() }) },
  responses: DONE,
});

// oxlint-disable-next-line typescript/explicit-function-return-type -- Inferred, it is the contract.
export function userRoutes() {
  return router()
    .openapi(listUsers, (c) => {
      const { skip, limit } = c.req.valid("query");
      const all = c.var.broker.users.list();
      return c.json({ users: all.slice(skip, skip + limit).map(userOf), total: all.length }, 200);
    })
    .openapi(createUser, async (c) => {
      const { name, ...user } = c.req.valid("json");
      return c.json(userOf(await c.var.broker.users.create(name, user)), 200);
    })
    .openapi(getUser, (c) => {
      const { name } = c.req.valid("param");
      const user = c.var.broker.users.get(name);
      if (user) return c.json(userOf(user), 200);
      const detail = `There is no user ${JSON.stringify(name)} whom you may see; check the name.`;
      throw new HttpError("HTTP_NOT_FOUND", detail);
    })
    .openapi(changeUser, async (c) => {
      const { name } = c.req.valid("param");
      return c.json(userOf(await c.var.broker.users.update(name, c.req.valid("json"))), 200);
    })
    .openapi(deleteUser, async (c) => {
      await c.var.broker.users.delete(c.req.valid("param").name);
      return c.body(null, 204);
    })
    .openapi(createToken, async (c) => {
      const { name } = c.req.valid("param");
      const token = await c.var.broker.users.createToken(name, c.req.valid("json"));
      return c.json({ ...tokenOf(token), secret: token.secret }, 200);
    })
    .openapi(revokeToken, async (c) => {
      const { name, id } = c.req.valid("param");
      await c.var.broker.users.revokeToken(name, id);
      return c.body(null, 204);
    });
}

function userOf({ name, role, produce, consume, createdAt, tokens }: Stored.User): User {
  const rights = { role, produce: [...produce], consume: [...consume] };
  return { name, ...rights, createdAt, tokens: tokens.map(tokenOf) };
}

function tokenOf({ id, label, createdAt, expiresAt }: Stored.Token): Token {
  return { id, label, createdAt, expiresAt: expiresAt ?? null };
}
