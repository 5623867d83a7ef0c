import type { Duration } from "../types.ts";

/** For admins. Anyone else may look at their own user, and change its password and its tokens. */
export interface Users {
  /** By name. */
  list(): Promise<User[]>;
  get(name: string): Promise<User | undefined>;
  /** The first user must be an admin. From then on every client has to log in, this one too. */
  create(name: string, user: NewUser): Promise<User>;
  /** Replaces what is given. A new password ends the connections made with the old one. */
  update(name: string, changes: UserChanges): Promise<User>;
  delete(name: string): Promise<void>;
  /** For the HTTP API. Its secret is given this once. */
  createToken(name: string, options?: TokenOptions): Promise<NewToken>;
  revokeToken(name: string, id: string): Promise<void>;
}

/** `client` has nothing but its patterns. */
export type Role = "admin" | "read-only" | "client";

export interface UserChanges {
  /** 8 to 1,024 characters. */
  readonly password?: string | undefined;
  /** Default `client`. */
  readonly role?: Role | undefined;
  /** Up to 32 topic names each, in which `*` stands for any run of characters. */
  readonly produce?: readonly string[] | undefined;
  readonly consume?: readonly string[] | undefined;
}

export interface NewUser extends UserChanges {
  readonly password: string;
}

export interface User {
  readonly name: string;
  readonly role: Role;
  readonly produce: readonly string[];
  readonly consume: readonly string[];
  /** Milliseconds since 1970, as in a token. */
  readonly createdAt: number;
  readonly tokens: readonly Token[];
}

export interface TokenOptions {
  /** What it is for: up to 100 characters. */
  readonly label?: string | undefined;
  /** Up to 10 years. Default: until it is revoked. */
  readonly lifetime?: Duration | undefined;
}

export interface Token {
  readonly id: string;
  readonly label: string;
  readonly createdAt: number;
  readonly expiresAt: number | undefined;
}

export interface NewToken extends Token {
  readonly secret: string;
}
