import type { BrokerEvent } from "../events.ts";
import type { Broker } from "../types.ts";

/**
 * The ways to become a principal. Anyone may call these: without a secret they give nothing that
 * an anonymous client does not have.
 */
export interface Access {
  /** True once there is a user. */
  readonly loginRequired: boolean;
  /** Whoever has not logged in. It may do nothing while a login is required. */
  anonymous(origin: Origin): Principal;
  /** @throws BrokerError `BROKER_LOGIN_FAILED`; `BROKER_LOGIN_THROTTLED`, whatever the password. */
  withPassword(name: string, password: string, origin: Origin): Promise<Principal>;
  /** Cheap enough for every request. It fails as `withPassword` does. */
  withToken(token: string, origin: Origin): Promise<Principal>;
  /** Starts an exchange of RFC 5802 with the client's first message. */
  withScram(hash: ScramHash, clientFirst: string, origin: Origin): ScramExchange;
}

export interface Origin {
  /** The client's IP address, by which failed logins are counted. */
  readonly address: string;
  /** Whether it is on the broker's machine. */
  readonly local: boolean;
}

export type ScramHash = "sha256" | "sha512";

export interface ScramExchange {
  readonly serverFirst: string;
  /** It fails as `withPassword` does. */
  finish(clientFinal: string): Promise<{ serverFinal: string; principal: Principal }>;
}

/** Someone on whose behalf an adapter calls. Keep it as long as you like: it follows the user's changes. */
export interface Principal {
  /** Undefined if anonymous. */
  readonly name: string | undefined;
  /** As they are now. Undefined once the login has ended. */
  readonly rights: Rights | undefined;
  /**
   * Refuses what the principal may not do with `BROKER_FORBIDDEN`, or `BROKER_LOGIN_REQUIRED` once
   * the login has ended, and leaves what it may not see out of listings and look-ups.
   */
  readonly broker: Broker;
  /**
   * Aborts when the user is deleted, or the password or token that was used no longer holds; for
   * the anonymous, when the first user is made. It is shared, so remove your listener.
   */
  readonly ended: AbortSignal;

  may(action: TopicAction, topic: string): boolean;
  may(action: BrokerAction): boolean;
  /** Throws as `broker` would. For what an adapter knows by itself, such as its metrics. */
  require(action: TopicAction, topic: string): void;
  require(action: BrokerAction): void;
}

/** To `see` a topic is to know of it, its settings and its offsets; to `read` it, its messages and groups. */
export type TopicAction = "see" | "read" | "produce" | "consume";

/** To `observe` is to read everything but the users. `manage` is for users and the machine's files. */
export type BrokerAction = "observe" | "administer" | "manage";

/** `client` has nothing but its patterns. */
export type Role = "admin" | "read-only" | "client";

export interface Rights {
  readonly role: Role;
  /** Topic names, in which `*` stands for any run of characters. None matches the broker's own. */
  readonly produce: readonly string[];
  readonly consume: readonly string[];
}

/** Every change resolves once it is durable, and then applies to the logins already made. */
export interface Users {
  /** By name. A principal that is no admin sees only itself. */
  list(): User[];
  get(name: string): User | undefined;
  /** The first user must be an admin. From then on everyone has to log in. */
  create(name: string, user: NewUser): Promise<User>;
  /** Replaces what is given. A new password ends the logins made with the old one, and keeps the tokens. */
  update(name: string, changes: UserChanges): Promise<User>;
  /** @throws BrokerError `BROKER_LAST_ADMIN`. */
  delete(name: string, options?: DeleteUserOptions): Promise<void>;
  /** A token has its user's rights. Its secret is given this once. */
  createToken(name: string, options?: TokenOptions): Promise<NewToken>;
  revokeToken(name: string, id: string): Promise<void>;
}

export interface User extends Rights {
  /** 1 to 64 letters, digits, ".", "_", "@" and "-". */
  readonly name: string;
  readonly createdAt: number;
  readonly tokens: readonly Token[];
}

export interface UserChanges {
  /** 8 to 1,024 characters. */
  readonly password?: string | undefined;
  /** Default `client`. */
  readonly role?: Role | undefined;
  /** Up to 32 patterns each. */
  readonly produce?: readonly string[] | undefined;
  readonly consume?: readonly string[] | undefined;
}

export interface NewUser extends UserChanges {
  readonly password: string;
}

export interface DeleteUserOptions {
  /** Lets the only user go, which opens the broker to everyone. No principal may ask for this. */
  readonly evenIfLast?: boolean | undefined;
}

export interface TokenOptions {
  /** What it is for: up to 100 characters. */
  readonly label?: string | undefined;
  /** Up to 10 years. Default: until it is revoked. */
  readonly lifetimeMs?: number | undefined;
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

/** What `onEvent` hears of an admin action (code `admin-action`) or a failed login (`login-failed`). */
export interface AccessEvent extends BrokerEvent {
  readonly user: string | undefined;
  readonly address: string;
  /** The call, such as `topics.delete`. */
  readonly action?: string;
  /** `done`, or the error's code. */
  readonly outcome?: string;
}
