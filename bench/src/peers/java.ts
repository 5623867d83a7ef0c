import { mkdtemp } from "node:fs/promises";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { Child, run } from "../harness/child.ts";
import { findProgram } from "../harness/programs.ts";
import { javaVersion } from "./kafka.ts";

const ANSWER_MS_MAX = 300_000;

const CLIENT_JAVA_OPTIONS = [
  "-Xms1g",
  "-Xmx1g",
  "-XX:+AlwaysPreTouch",
  "-XX:+UseTransparentHugePages",
  "-XX:+UseParallelGC",
];

export async function describeJavaClients(): Promise<string> {
  return `Java ${await javaVersion()}. The peers' clients are in \`bench/java\`, and have \`${CLIENT_JAVA_OPTIONS.join(" ")}\`.`;
}

export function javaSource(name: string): string {
  return fileURLToPath(new URL(`../../java/${name}.java`, import.meta.url));
}

/** A peer's own client, in a program that takes orders: see `Orders.java`. */
export class JavaClient implements AsyncDisposable {
  readonly child: Child;
  #asked = 0;

  constructor(child: Child) {
    this.child = child;
  }

  /** Resolves to the numbers of the answer. One order at a time. */
  ask(...words: readonly (string | number)[]): Promise<number[]> {
    const { child } = this;
    const answer = new RegExp(`^answer ${++this.#asked} (.*)\\n`, "m");
    child.process.stdin?.write(`${words.join(" ")}\n`);
    return child.until(`it answered ${words[0]}`, ANSWER_MS_MAX, () =>
      Promise.resolve(answer.exec(child.output)?.[1]?.split(" ").map(Number)),
    );
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.child.kill();
  }
}

interface Launch {
  readonly classPath: string;
  /** Takes the compiled classes. */
  readonly directory: string;
  /** Runs `java` with these arguments. */
  readonly start?: (name: string, args: readonly string[]) => Child;
}

/** Compiles first, since Java 17 runs a source file only if it needs no other. */
export async function startJavaClient(
  main: string,
  args: readonly string[],
  { classPath, directory, start = startJava }: Launch,
): Promise<JavaClient> {
  const source = javaSource(main);
  const classes = await mkdtemp(join(directory, "classes-"));
  const paths = ["-cp", classPath, "-sourcepath", dirname(source), "-d", classes];
  const briefly = ["-J-XX:TieredStopAtLevel=1", "-J-XX:-UsePerfData", "-proc:none"];
  await run(`Compiling ${main}`, findProgram("javac"), [...briefly, ...paths, source]);
  const options = [...CLIENT_JAVA_OPTIONS, "-cp", classes + delimiter + classPath];
  return new JavaClient(start(main, [...options, main, ...args]));
}

function startJava(name: string, args: readonly string[]): Child {
  return new Child(name, findProgram("java"), ["-XX:-UsePerfData", ...args], { input: true });
}
