// A STOMP client that shares no code with the server, and sends whatever it is told to.

import { once } from "node:events";
import { connect, type Socket } from "node:net";

export type Headers = Readonly<Record<string, string | number | undefined>>;

export interface Frame {
  readonly command: string;
  /** As they were on the wire, with their escapes. */
  readonly headers: Record<string, string>;
  readonly body: Buffer;
  readonly text: string;
}

export const CLOSED: Frame = { command: "closed", headers: {}, body: Buffer.alloc(0), text: "" };
const PATIENCE_MS = 20_000;

export function frameOf(command: string, headers: Headers = {}, body: string | Buffer = "") {
  const lines = Object.entries(headers).flatMap(([name, value]) =>
    value === undefined ? [] : `${name}:${value}\n`,
  );
  const head = Buffer.from(`${command}\n${lines.join("")}\n`);
  return Buffer.concat([head, Buffer.from(body), Buffer.of(0)]);
}

export class Client implements Disposable {
  readonly socket: Socket;
  /** Line ends between frames. */
  heartBeats = 0;
  readonly #frames: Frame[] = [];
  #unread = Buffer.alloc(0);
  #closed = false;
  #receipts = 0;
  #wake = () => {};

  static async open(port: number): Promise<Client> {
    const client = new Client(connect({ host: "127.0.0.1", port, noDelay: true }));
    await once(client.socket, "connect");
    return client;
  }

  /** Opens one and logs in, as version 1.2 unless the headers say otherwise. */
  static async connect(port: number, headers: Headers = {}): Promise<Client> {
    const client = await Client.open(port);
    const { command, headers: said } = await client.hello(headers);
    if (command === "CONNECTED") return client;
    client.socket.destroy();
    throw new Error(`${command}: ${said.message}`);
  }

  private constructor(socket: Socket) {
    this.socket = socket;
    socket.on("data", (chunk) => this.#take(chunk));
    socket.on("error", () => {});
    socket.on("close", () => {
      this.#closed = true;
      this.#wake();
    });
  }

  hello(headers: Headers = {}): Promise<Frame> {
    this.write("CONNECT", { "accept-version": "1.2", host: "localhost", ...headers });
    return this.next();
  }

  write(command: string, headers?: Headers, body?: string | Buffer): void {
    this.socket.write(frameOf(command, headers, body));
  }

  /** Asks for a receipt, and resolves to it, or to the ERROR or the close that came instead. */
  ask(command: string, headers?: Headers, body?: string | Buffer): Promise<Frame> {
    this.write(command, { receipt: `r${++this.#receipts}`, ...headers }, body);
    return this.next((frame) => frame.command !== "MESSAGE");
  }

  /** As `ask`, given that it succeeds. */
  async do(command: string, headers?: Headers, body?: string | Buffer): Promise<void> {
    const answer = await this.ask(command, headers, body);
    if (answer.command !== "RECEIPT")
      throw new Error(`${command} got ${answer.command}: ${answer.headers.message}`);
  }

  async send(destination: string, texts: readonly string[], headers?: Headers): Promise<void> {
    for (const text of texts)
      await this.do("SEND", { destination, persistent: "true", ...headers }, text);
  }

  subscribe(destination: string, headers?: Headers): Promise<void> {
    return this.do("SUBSCRIBE", { id: "s", destination, ...headers });
  }

  ack({ headers }: Frame, more?: Headers): Promise<void> {
    return this.do("ACK", { id: headers.ack, ...more });
  }

  /** Says goodbye, and waits until the server has let go. */
  async disconnect(): Promise<void> {
    await this.do("DISCONNECT");
    this.socket.end();
    await this.next(() => false);
  }

  /** Takes the first frame that is wanted, and leaves the others. */
  async next(wanted: (frame: Frame) => boolean = () => true): Promise<Frame> {
    for (;;) {
      const at = this.#frames.findIndex(wanted);
      if (at >= 0) return this.#frames.splice(at, 1)[0];
      if (this.#closed) return CLOSED;
      await new Promise<void>((resolve, reject) => {
        const timer = setTimeout(() => reject(new Error("No frame came.")), PATIENCE_MS);
        this.#wake = () => resolve(clearTimeout(timer));
      });
    }
  }

  async take(count: number): Promise<Frame[]> {
    const frames = [];
    while (frames.length < count) frames.push(await this.next());
    return frames;
  }

  async texts(count: number): Promise<string[]> {
    return (await this.take(count)).map(({ text }) => text);
  }

  /** The texts of what arrives before `last`: so "nothing else" needs no waiting. */
  async textsBefore(last: string): Promise<string[]> {
    const texts = [];
    for (let frame; (frame = await this.next()).text !== last; texts.push(frame.text))
      if (frame === CLOSED) throw new Error(`Closed after ${texts.join(", ")}`);
    return texts;
  }

  /** What has arrived and was not taken. */
  get waiting(): readonly Frame[] {
    return this.#frames;
  }

  [Symbol.dispose](): void {
    this.socket.destroy();
  }

  #take(chunk: Buffer): void {
    let bytes = Buffer.concat([this.#unread, chunk]);
    for (;;) {
      for (; bytes[0] === 10; bytes = bytes.subarray(1)) this.heartBeats++;
      const blank = bytes.indexOf("\n\n");
      if (blank < 0) break;
      const [command, ...lines] = bytes.toString("utf8", 0, blank).split("\n");
      const pairs = lines.map((line) => /^([^:]*):(.*)$/s.exec(line)!.slice(1));
      const headers = Object.fromEntries(pairs.reverse());
      const end = bytes.indexOf(0, blank + 2 + Number(headers["content-length"] ?? 0));
      if (end < 0) break;
      const body = bytes.subarray(blank + 2, end);
      this.#frames.push({
        command,
        headers,
        body,
        get text() {
          return body.toString();
        },
      });
      bytes = bytes.subarray(end + 1);
    }
    this.#unread = bytes;
    this.#wake();
  }
}
