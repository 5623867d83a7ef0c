import { createHash, createHmac, pbkdf2Sync } from "node:crypto";
import {
  type Broker,
  type BrokerEvent,
  type BrokerOptions,
  openBroker,
  type ScramHash,
  type UserChanges,
} from "@varve/broker";
import { onTestFinished } from "vitest";

export const PASSWORD = "long enough";
export const HERE = { address: "127.0.0.1", local: true };
export const FORBIDDEN = { code: "BROKER_FORBIDDEN" };

/** A broker in memory with the user `root`, an admin. */
export async function securedBroker(options: BrokerOptions = {}) {
  const events: BrokerEvent[] = [];
  const broker = await openBroker({
    engine: "memory",
    onEvent: (event) => void events.push(event),
    ...options,
  });
  onTestFinished(() => broker.close());
  await broker.users.create("root", { role: "admin", password: PASSWORD });
  /** Creates a user, and logs in as it. */
  const as = async (name: string, rights: UserChanges = {}) => {
    if (!broker.users.get(name)) await broker.users.create(name, { ...rights, password: PASSWORD });
    return broker.access.withPassword(name, PASSWORD, HERE);
  };
  return { broker, events, as };
}

/** A client's side of SCRAM, up to its last message and the answer that it expects. */
export function scramClient({ access }: Broker, hash: ScramHash, name: string, password: string) {
  const first = `n=${name},r=nonce`;
  const exchange = access.withScram(hash, `n,,${first}`, HERE);
  const [nonce, salt, iterations] = exchange.serverFirst.split(",").map((field) => field.slice(2));
  const size = hash === "sha256" ? 32 : 64;
  const salted = pbkdf2Sync(password, Buffer.from(salt, "base64"), Number(iterations), size, hash);
  const mac = (key: Buffer, text: string) => createHmac(hash, key).update(text).digest();
  const transcript = `${first},${exchange.serverFirst},c=biws,r=${nonce}`;
  const clientKey = mac(salted, "Client Key");
  const signature = mac(createHash(hash).update(clientKey).digest(), transcript);
  const proof = Buffer.from(clientKey.map((byte, at) => byte ^ signature[at]));
  return {
    exchange,
    salt,
    final: `c=biws,r=${nonce},p=${proof.toString("base64")}`,
    expected: `v=${mac(mac(salted, "Server Key"), transcript).toString("base64")}`,
  };
}
