import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";

/** On loopback, for servers that cannot choose their own. */
export async function twoFreePorts(): Promise<[number, number]> {
  const [first, second] = [createServer(), createServer()];
  const servers = [first, second];
  await Promise.all(servers.map((server) => once(server.listen(0, "127.0.0.1"), "listening")));
  const ports: [number, number] = [
    (first.address() as AddressInfo).port,
    (second.address() as AddressInfo).port,
  ];
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}
