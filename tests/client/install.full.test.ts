import {
  existsSync,
  mkdirSync,
  readdirSync,
  realpathSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { ServerProcess, run, scratchDirectory } from "../support/index.ts";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const CODECS = ["gzip", "snappy", "lz4", "zstd"];

function whereIs(program: string) {
  const places = (process.env.PATH ?? "").split(delimiter).map((place) => join(place, program));
  return realpathSync(places.find((place) => existsSync(place)) ?? program);
}

async function succeed(command: string[], options) {
  const { code, stdout, stderr } = await run(command, options);
  expect(code, stderr).toBe(0);
  return stdout.toString();
}

// It needs the registry.
test(
  "the packed SDK installs and runs with neither a compiler nor OpenTelemetry",
  { timeout: 300_000 },
  async () => {
    const project = scratchDirectory();
    for (const name of ["protocol", "client"]) {
      const pack = [
        join(ROOT, "node_modules/.bin/pnpm"),
        "pack",
        "--out",
        join(project, `${name}.tgz`),
      ];
      await succeed(pack, { cwd: join(ROOT, "packages", name) });
    }
    const dependencies = {
      "@varve/protocol": "file:protocol.tgz",
      "@varve/client": "file:client.tgz",
    };
    writeFileSync(join(project, "package.json"), JSON.stringify({ type: "module", dependencies }));

    const PATH = join(project, "bin");
    mkdirSync(PATH);
    for (const program of ["node", "npm", "sh"]) symlinkSync(whereIs(program), join(PATH, program));
    const bare = { cwd: project, env: { PATH, NODE_PATH: "" } };
    await succeed([join(PATH, "npm"), "install", "--no-audit", "--no-fund"], bare);
    expect(readdirSync(join(project, "node_modules"))).not.toContain("@opentelemetry");

    await using server = await ServerProcess.start();
    const script = `
    import { connect } from "@varve/client";
    for (const compression of ${JSON.stringify(CODECS)}) {
      const varve = await connect("${server.address}", { compression });
      varve.on("warning", ({ error }) => console.log(error));
      await varve.send("t", compression.padEnd(1000));
      await varve.close();
    }
    const varve = await connect("${server.address}");
    const read = [];
    await new Promise((done) => varve.consume("t", { group: "g", concurrency: 1 }, ({ value }) => {
      if (read.push(String(value).trim()) === ${CODECS.length}) done();
    }));
    await varve.close();
    console.log(read.join());
  `;
    const output = await succeed(
      [join(PATH, "node"), "--input-type=module", "--eval", script],
      bare,
    );
    expect(output).toBe(`${CODECS.join()}\n`);
  },
);
