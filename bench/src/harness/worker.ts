import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { Child } from "./child.ts";

const CALL_MS_MAX = 30 * 60_000;

type Methods = Record<string, (...args: never[]) => Promise<unknown>>;

interface Call {
  readonly method: string;
  readonly args: never[];
}

/** A module in a process of its own, so that its heap, compiled code and threads are its alone. */
export class Worker<Served extends Methods> extends Child {
  /** With a `program`, which is a script and its arguments, the module is loaded ahead of that. */
  constructor(name: string, module: URL, program?: readonly string[], node = process.execPath) {
    const args = program ? ["--import", module.href, ...program] : [fileURLToPath(module)];
    super(name, node, args, { ipc: true });
  }

  /** Calls a method that the module gave to `serve`. One call at a time. */
  async call<Method extends keyof Served & string>(
    method: Method,
    ...args: Parameters<Served[Method]>
  ): Promise<Awaited<ReturnType<Served[Method]>>> {
    const limit = setTimeout(() => this.signal("SIGKILL"), CALL_MS_MAX);
    this.process.send({ method, args });
    const reply = await Promise.race([once(this.process, "message"), this.ended]).finally(() =>
      clearTimeout(limit),
    );
    if (typeof reply !== "object") throw this.failure(`failed in ${method} (${reply})`);
    return (reply[0] as { result: Awaited<ReturnType<Served[Method]>> }).result;
  }
}

/** The worker's side. A method that fails ends the process, and its error becomes the row's. */
export function serve(methods: Methods): void {
  process.on("disconnect", () => process.exit());
  process.on("message", ({ method, args }: Call) => {
    void methods[method]?.(...args).then((result) => process.send?.({ result }));
  });
}
