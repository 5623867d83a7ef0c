import { expect, onTestFinished, vi } from "vitest";
import { type Running, start, varveCommand } from "./run.ts";

export const PATIENTLY = { timeout: 60_000, interval: 50 };

/** A `varve serve` process on a database, which may lead or stand by. It ends with its test. */
export class DatabaseBroker {
  readonly process: Running;
  url = "";
  /** Known as soon as it has started, though a standby does not listen there. */
  address = "";

  /** Resolves once it leads, or has said that it stands by. */
  static async start(databaseUrl: string, ...flags: string[]) {
    const broker = new DatabaseBroker(databaseUrl, flags);
    const { child, outcome } = broker.process;
    onTestFinished(async () => {
      child.kill("SIGKILL");
      await outcome;
    });
    const banner = async () => {
      const text = broker.process.stdout();
      const [url] = /http:\/\/[\d.:]+/.exec(text) ?? [];
      const [, address] = /Kafka and SDK +([\d.:]+)/.exec(text) ?? [];
      expect(url && address, broker.process.stderr()).toBeDefined();
      Object.assign(broker, { url, address });
    };
    await vi.waitFor(banner, PATIENTLY);
    return broker;
  }

  private constructor(databaseUrl: string, flags: string[]) {
    const ports = ["--port=0", "--http-port=0", "--stomp-port=0"];
    this.process = start(varveCommand("serve", ...ports, ...flags), {
      env: { VARVE_ENGINE: databaseUrl },
    });
  }

  signal(signal: NodeJS.Signals) {
    this.process.child.kill(signal);
  }

  /** `ready`, or the code of the problem. */
  async readiness() {
    const body = await (await fetch(`${this.url}/readyz`)).json();
    return (body as { code?: string }).code ?? "ready";
  }

  until(readiness: string) {
    return vi.waitFor(async () => expect(await this.readiness()).toBe(readiness), PATIENTLY);
  }
}
