// Each program in members/ joins the group `g`, prints "read VALUE" for each message of the topic `t`,
// commits it, and leaves on SIGTERM.

import { fileURLToPath } from "node:url";
import { connect } from "@varve/client";
import { expect, onTestFinished, vi } from "vitest";
import { type Running, ServerProcess, start } from "../support/index.ts";

const PARTITIONS = [0, 1, 2, 3];

export const memberFile = (name: string) =>
  fileURLToPath(new URL(`members/${name}`, import.meta.url));

/** A server process with the topic `t`, and the members that a test starts. */
export async function groupRig() {
  const server = await ServerProcess.start({ flags: ["--first-rebalance-delay=0s"] });
  const varve = await connect(server.address);
  const members: Running[] = [];
  const sent: string[] = [];
  onTestFinished(async ({ task }) => {
    for (const { child } of members) child.kill("SIGKILL");
    if (task.result?.state === "fail")
      console.error(server.log, ...members.map((one) => one.stdout() + one.stderr()));
    await varve.close().finally(() => server.close());
  });
  await varve.topics.create("t", { partitions: PARTITIONS.length });

  const until = <Result>(check: () => Result | Promise<Result>) =>
    vi.waitFor(check, { timeout: 60_000, interval: 25 });
  const group = async () => (await varve.offsets.describe("t", "g"))!;
  return {
    server,
    varve,
    until,
    group,
    start(command: string[], env?: Record<string, string>) {
      members.push(start(command, { env }));
      return members.at(-1)!;
    },
    /** Waits until `count` members each have as many of the partitions. */
    sharedBy: (count: number) =>
      until(async () => {
        const now = await group();
        expect(now?.state).toBe("stable");
        expect(now.members.map(({ partitions }) => partitions.length)).toEqual(
          Array(count).fill(PARTITIONS.length / count),
        );
        return now;
      }),
    /** Sends to each partition, waits for the commits, and checks that nothing was ever read twice. */
    async round() {
      for (const partition of PARTITIONS) {
        sent.push(`m${sent.length}`);
        await varve.send("t", sent.at(-1)!, { partition });
      }
      await until(async () => {
        expect((await group()).partitions.map(({ lag }) => lag)).toEqual(PARTITIONS.map(() => 0));
        expect(members.flatMap((one) => said(one, "read")).sort()).toEqual(sent.toSorted());
      });
    },
  };
}

/** What follows the word, in each line that begins with it. */
export function said(member: Running, word: string): string[] {
  return Array.from(
    member.stdout().matchAll(new RegExp(`^${word} (.*)`, "gm")),
    ([, rest]) => rest,
  );
}

export async function stop({ child, outcome }: Running) {
  child.kill("SIGTERM");
  await outcome;
}

interface Client {
  readonly command: (address: string) => string[];
  readonly env?: Record<string, string>;
  readonly protocol: string;
  /** On losing the broker the client may join again, even as a new member whose old self must expire. */
  readonly rejoins?: boolean;
}

/** One member, then two; a `kill -9` of the broker; then one again, and none. */
export async function expectToShareATopic({ command, env, protocol, rejoins }: Client) {
  const rig = await groupRig();
  const { server } = rig;
  const first = rig.start(command(server.address), env);
  expect(await rig.sharedBy(1)).toMatchObject({ protocol });
  await rig.round();

  const second = rig.start(command(server.address), env);
  await rig.sharedBy(2);
  await rig.round();
  expect(said(second, "read")).toHaveLength(2);

  const { generation, members } = await rig.sharedBy(2);
  await server.kill();
  await server.restart();
  await rig.round();
  const afterwards = await rig.sharedBy(2);
  if (!rejoins) expect(afterwards).toMatchObject({ generation, members });

  await stop(second);
  await rig.sharedBy(1);
  await rig.round();
  await stop(first);
  await rig.until(async () => expect(await rig.group()).toMatchObject({ state: "empty", lag: 0 }));
  expect(server.log).not.toMatch(/Closing a Kafka connection|failed/);
  if (!rejoins) expect(server.log).not.toContain("dropped");
  return { first, second };
}
