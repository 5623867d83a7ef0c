import {
  type Access,
  BrokerError,
  type Origin,
  type Principal,
  type ScramHash,
} from "@varve/broker";

/** Answers one message of the client's, and gives the step for its next, or the principal. */
type Step = (
  message: string,
) => Promise<{ readonly reply: string; readonly next: Step | Principal }>;

const MECHANISMS = new Map<string, (access: Access, origin: Origin) => Step>([
  ["SCRAM-SHA-512", (access, origin) => scram("sha512", access, origin)],
  ["SCRAM-SHA-256", (access, origin) => scram("sha256", access, origin)],
  ["PLAIN", plain],
]);

export const MECHANISM_NAMES = [...MECHANISMS.keys()];

/** Who is at the other end of one connection. It may log in once, by SASL. */
export class Login {
  principal: Principal;
  /** Whether the mechanism's messages come without Kafka's header, as after SaslHandshake 0. */
  bare = false;

  readonly #access: Access;
  readonly #origin: Origin;
  readonly #onEnded: () => void;
  #pending: boolean;
  #begun = false;
  #closed = false;
  #step: Step | undefined;

  /** `onEnded` hears that a connection that was let in no longer would be. */
  constructor(access: Access, origin: Origin, onEnded: () => void) {
    this.#access = access;
    this.#origin = origin;
    this.#onEnded = onEnded;
    this.#pending = access.loginRequired;
    this.principal = access.anonymous(origin);
    this.principal.ended.addEventListener("abort", onEnded);
  }

  /** True until the client has logged in, if it has to. */
  get pending(): boolean {
    return this.#pending;
  }

  get underWay(): boolean {
    return this.#step !== undefined;
  }

  begin(mechanism: string, bare: boolean): "begun" | "unknown-mechanism" | "begun-before" {
    if (this.#begun) return "begun-before";
    this.#step = MECHANISMS.get(mechanism)?.(this.#access, this.#origin);
    if (this.#step === undefined) return "unknown-mechanism";
    this.#begun = true;
    this.bare = bare;
    return "begun";
  }

  /** @throws BrokerError, after which the connection must close. */
  async answer(message: Buffer): Promise<Buffer> {
    const step = this.#step;
    this.#step = undefined;
    if (step === undefined) throw failed("No login is under way. Send SaslHandshake first.");
    const { reply, next } = await step(message.toString());
    if (typeof next === "function") this.#step = next;
    else if (!this.#closed) this.#become(next);
    return Buffer.from(reply);
  }

  close(): void {
    this.#closed = true;
    this.principal.ended.removeEventListener("abort", this.#onEnded);
  }

  #become(principal: Principal): void {
    this.principal.ended.removeEventListener("abort", this.#onEnded);
    this.principal = principal;
    this.#pending = this.bare = false;
    principal.ended.addEventListener("abort", this.#onEnded);
  }
}

/** RFC 4616. */
function plain(access: Access, origin: Origin): Step {
  return async (message) => {
    const [actingAs, name = "", password, ...more] = message.split("\0");
    if (password === undefined || more.length > 0 || (actingAs && actingAs !== name)) {
      throw failed(
        "The PLAIN message is malformed, or asks for another identity. Check the client's SASL settings.",
      );
    }
    return { reply: "", next: await access.withPassword(name, password, origin) };
  };
}

function scram(hash: ScramHash, access: Access, origin: Origin): Step {
  return async (clientFirst) => {
    const exchange = access.withScram(hash, clientFirst, origin);
    const next: Step = async (clientFinal) => {
      const { serverFinal, principal } = await exchange.finish(clientFinal);
      return { reply: serverFinal, next: principal };
    };
    return { reply: exchange.serverFirst, next };
  };
}

function failed(message: string): BrokerError {
  return new BrokerError("BROKER_LOGIN_FAILED", message);
}
