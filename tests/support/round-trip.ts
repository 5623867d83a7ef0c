import { connect } from "@varve/client";
import { expect } from "vitest";
import { readAll } from "./messages.ts";
import type { Random } from "./random.ts";
import { run, varveCommand } from "./run.ts";
import { ServerProcess } from "./server.ts";

/** A way in and out of Varve, for a file that has a message on each line. */
export interface Tool {
  write(address: string, topic: string, file: Buffer): Promise<unknown>;
  read(address: string, topic: string): Promise<Buffer>;
}

const NEWLINE = Buffer.from("\n");

export async function outputOf(command: readonly string[], input?: Buffer): Promise<Buffer> {
  const { code, stdout, stderr } = await run(command, { input });
  expect(code, stderr).toBe(0);
  return stdout;
}

export const cli: Tool = {
  write: (address, topic, file) =>
    outputOf(varveCommand("produce", topic, "--server", address), file),
  read: (address, topic) =>
    outputOf(varveCommand("consume", topic, "--to-end", "--server", address)),
};

export const sdk: Tool = {
  async write(address, topic, file) {
    await using client = await connect(address);
    const lines = file.toString("latin1").split("\n").slice(0, -1);
    await Promise.all(lines.map((line) => client.send(topic, Buffer.from(line, "latin1"))));
  },
  async read(address, topic) {
    const messages = await readAll(address, topic);
    return Buffer.concat(messages.flatMap(({ value }) => [value ?? Buffer.alloc(0), NEWLINE]));
  },
};

/** Lines of JSON, of text in several scripts, and of bytes that are no text, from 1 B to 200 KB. */
export function generateLines(random: Random): Buffer {
  const lines = Array.from({ length: 1500 }, (_, index) => {
    const noise = random.bytes(random.between(0, index % 300 === 299 ? 200_000 : 600));
    if (index % 3 === 0) return Buffer.from(JSON.stringify({ index, id: noise.toString("hex") }));
    if (index % 3 === 1) return Buffer.from(` \t湖 ßø 😀 \\n ${noise.toString("base64")} `);
    return Buffer.concat([
      Buffer.from("<"),
      noise.filter((byte) => byte !== 0x0a),
      Buffer.from(">"),
    ]);
  });
  return Buffer.concat([...lines, Buffer.from("x")].flatMap((line) => [line, NEWLINE]));
}

/** Writes the file with each tool, and reads each copy with each tool, also after a restart. */
export async function expectRoundTrips(tools: Record<string, Tool>, file: Buffer): Promise<void> {
  await using server = await ServerProcess.start();
  const named = Object.entries(tools);
  await Promise.all(named.map(([name, tool]) => tool.write(server.address, name, file)));

  const expectAll = async (when: string) => {
    for (const [writer] of named) {
      const reading = named.map(async ([reader, tool]) => {
        const copy = await tool.read(server.address, writer);
        expect(copy.equals(file), `from ${writer} to ${reader}, ${when}`).toBe(true);
      });
      await Promise.all(reading);
    }
  };
  await expectAll("before the restart");
  await server.restart();
  await expectAll("after the restart");
  await server.expectSound();
}
