import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { run } from "../harness/child.ts";
import { findProgram } from "../harness/programs.ts";
import { cached } from "./cache.ts";

const COPY_DEPENDENCIES =
  "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies";

/** Fetches `group:artifact:version` jars with their dependencies, and resolves to a class path. */
export async function fetchJars(name: string, artifacts: readonly string[]): Promise<string> {
  const directory = await cached(name, async (cwd) => {
    await writeFile(join(cwd, "pom.xml"), projectOf(artifacts));
    const args = [
      "-B",
      "-q",
      COPY_DEPENDENCIES,
      "-DincludeScope=runtime",
      "-DoutputDirectory=jars",
    ];
    await run(`Fetching ${name} with Maven`, findProgram("mvn"), args, { cwd });
  });
  return join(directory, "jars", "*");
}

function projectOf(artifacts: readonly string[]): string {
  const dependencies = artifacts.map((coordinates) => {
    const [group, artifact, version] = coordinates.split(":");
    return `<dependency><groupId>${group}</groupId><artifactId>${artifact}</artifactId><version>${version}</version></dependency>`;
  });
  return `<project>
<modelVersion>4.0.0</modelVersion>
<groupId>varve</groupId><artifactId>peer</artifactId><version>0</version>
<dependencies>${dependencies.join("\n")}</dependencies>
</project>`;
}
