import { type ChildProcess, spawn } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { BenchError } from "./errors.ts";

const OUTPUT_CHARACTERS_MAX = 1 << 20;
const RUN_MS_MAX = 30 * 60_000;

const running = new Set<Child>();

export interface ChildOptions {
  readonly cwd?: string;
  /** Beside the harness's own. */
  readonly env?: Readonly<Record<string, string>>;
  /** Adds a channel for messages. */
  readonly ipc?: boolean;
  /** Keeps standard input open for writing. */
  readonly input?: boolean;
}

/** A process that the harness started, and will end. */
export class Child implements AsyncDisposable {
  readonly name: string;
  readonly process: ChildProcess;
  /** Resolves to the exit code, or to the signal or error that ended it. */
  readonly ended: Promise<number | string>;
  /** The last megabyte of standard output and standard error. */
  output = "";

  constructor(name: string, command: string, args: readonly string[], options: ChildOptions = {}) {
    this.name = name;
    this.process = spawn(command, args, {
      cwd: options.cwd,
      // A user's VARVE_… settings must not change what is measured.
      env: {
        ...Object.fromEntries(
          Object.entries(process.env).filter(([key]) => !key.startsWith("VARVE_")),
        ),
        ...options.env,
      },
      stdio: [options.input ? "pipe" : "ignore", "pipe", "pipe", options.ipc ? "ipc" : "ignore"],
      serialization: "advanced",
      // In a process group of its own, so that a signal also reaches the processes it starts.
      detached: true,
    });
    for (const stream of [this.process.stdout, this.process.stderr]) {
      stream?.setEncoding("utf8").on("data", (text: string) => {
        this.output = (this.output + text).slice(-OUTPUT_CHARACTERS_MAX);
      });
    }
    // A write to a process that has ended fails, and `ended` tells that better.
    this.process.stdin?.on("error", () => {});
    running.add(this);
    this.ended = new Promise<number | string>((resolve) => {
      this.process.on("error", (error) => resolve(error.message));
      this.process.on("close", (code, signal) => resolve(code ?? signal ?? "no status"));
    }).finally(() => running.delete(this));
  }

  get pid(): number {
    if (this.process.pid === undefined) throw this.failure("could not be started");
    return this.process.pid;
  }

  get lastLines(): string {
    return this.output.trimEnd().split("\n").slice(-20).join("\n");
  }

  /** Asks `probe` until it has an answer. Fails if the process ends or the time runs out first. */
  async until<T>(what: string, limitMs: number, probe: () => Promise<T | undefined>): Promise<T> {
    const deadline = performance.now() + limitMs;
    for (;;) {
      const answer = await probe();
      if (answer !== undefined) return answer;
      if (!running.has(this)) throw this.failure(`ended before ${what}`);
      if (performance.now() > deadline)
        throw this.failure(`took over ${limitMs} ms before ${what}`);
      await sleep(10);
    }
  }

  signal(signal: NodeJS.Signals): void {
    if (!running.has(this) || this.process.pid === undefined) return;
    try {
      process.kill(-this.process.pid, signal);
    } catch {
      // It has just ended by itself.
    }
  }

  /** Lets a paused process run during `work`, and pauses it again. */
  async resumedFor<T>(work: () => Promise<T>): Promise<T> {
    this.signal("SIGCONT");
    return work().finally(() => this.signal("SIGSTOP"));
  }

  /** `kill -9`. Resolves once the process is gone. */
  async kill(): Promise<void> {
    this.signal("SIGKILL");
    await this.ended;
  }

  failure(what: string): BenchError {
    return new BenchError("BENCH_PROCESS_FAILED", `${this.name} ${what}.`, this.lastLines);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.kill();
  }
}

/** Runs a program to its end, for at most half an hour, and resolves to what it printed. */
export async function run(
  name: string,
  command: string,
  args: readonly string[],
  options?: ChildOptions,
): Promise<string> {
  const child = new Child(name, command, args, options);
  const limit = setTimeout(() => child.signal("SIGKILL"), RUN_MS_MAX);
  const status = await child.ended;
  clearTimeout(limit);
  if (status !== 0) throw child.failure(`failed (${status})`);
  return child.output;
}

/** For the way out: sends `kill -9` to everything still running, and does not wait. */
export function killChildren(): void {
  for (const child of running) child.signal("SIGKILL");
}
