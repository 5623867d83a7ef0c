import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { onTestFinished } from "vitest";

/**
 * `unsent`: the COMMIT is lost. `unanswered`: its answer is. `late`: the broker's side of the
 * connection is cut, and the COMMIT arrives only when `release` is called.
 */
export type Fate = "unsent" | "unanswered" | "late";

/** The network between a broker and the test's own database server. */
export class Wire {
  url = "";
  /** For the commits of the next transactions that have the word "doubtful" in them. */
  readonly fates: Fate[] = [];
  /** Whether meeting a fate takes the whole network down. */
  thenDown = false;
  /** Refuses connections. */
  down = false;
  /** Passes nothing on, and closes nothing. */
  silent = false;
  release: (() => void) | undefined;
  readonly #sockets = new Set<Socket>();

  static async to(url: string) {
    const wire = new Wire();
    const through = new URL(url);
    const port = Number(through.port);
    const server = createServer((socket) => wire.#join(socket, port));
    await once(server.listen(0, "127.0.0.1"), "listening");
    through.port = String((server.address() as AddressInfo).port);
    wire.url = through.href;
    onTestFinished(() => {
      server.close();
      wire.cut();
    });
    return wire;
  }

  cut() {
    for (const socket of this.#sockets) socket.destroy();
  }

  #join(near: Socket, port: number) {
    if (this.down) return void near.destroy();
    const far = connect(port, "127.0.0.1");
    let fate: Fate | undefined;
    let writes = false;
    const end = () => {
      near.destroy();
      if (fate !== "late") far.destroy();
      if (fate && this.thenDown) {
        this.down = true;
        this.cut();
      }
    };
    for (const socket of [near, far]) {
      this.#sockets.add(socket.setNoDelay().on("error", () => {}));
      socket.on("close", () => {
        this.#sockets.delete(socket);
        if (!this.silent && !fate) end();
      });
    }
    near.on("data", (bytes) => {
      if (this.silent) return;
      writes ||= bytes.includes("doubtful");
      if (bytes.includes("COMMIT"))
        [fate, writes] = [writes ? this.fates.shift() : undefined, false];
      if (fate === "late") this.release = () => far.write(bytes);
      if (fate === "unsent" || fate === "late") end();
      else far.write(bytes);
    });
    far.on("data", (bytes) => {
      if (fate) end();
      else if (!this.silent) near.write(bytes);
    });
  }
}
