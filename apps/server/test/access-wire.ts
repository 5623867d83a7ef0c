import { once } from "node:events";
import { connect } from "node:net";
import { SaslAuthenticate, SaslHandshake } from "@varve/protocol";
import { onTestFinished } from "vitest";
import { passwordOf } from "./access-support.ts";
import { RawClient } from "./kafka-support.ts";

export async function dial(port: number) {
  const socket = connect({ host: "127.0.0.1", port, noDelay: true });
  const client = new RawClient(socket);
  onTestFinished(() => void socket.destroy());
  await once(socket, "connect");
  return client;
}

export const plainMessage = (name: string, password = passwordOf(name)) =>
  Buffer.from(`\0${name}\0${password}`);

export async function logIn(client: RawClient, name: string, password?: string) {
  await client.call(SaslHandshake, { mechanism: "PLAIN" });
  return client.call(SaslAuthenticate, { authBytes: plainMessage(name, password) });
}
