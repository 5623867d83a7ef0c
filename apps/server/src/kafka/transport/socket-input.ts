import { type OnReadOpts, Socket, type SocketConstructorOpts } from "node:net";

export interface InputSink {
  /** Where the next bytes should go. It must stay reserved until they come or the socket closes. */
  target(): Buffer;
  /** The first `length` bytes of `bytes` have arrived. `bytes` may not be the target. */
  received(bytes: Buffer, length: number): void;
}

interface WithHandle {
  _handle?: { useUserBuffer?: unknown } | null;
}

/**
 * Starts reading a paused, accepted socket into the sink, and returns the socket to use from now on.
 *
 * `data` events allocate for every read, and a large request then has to be joined: several times
 * the CPU of reading it in place. Node offers `onread` only when a socket is constructed, so the
 * accepted socket's handle moves to a new one. That is undocumented, and only this file knows it.
 * A socket that cannot do it, such as one under TLS, falls back to `data` events.
 */
export function readInto(accepted: Socket, sink: InputSink, inPlace: boolean): Socket {
  const internals = accepted as WithHandle;
  const handle = internals._handle;
  if (!inPlace || "encrypted" in accepted || typeof handle?.useUserBuffer !== "function") {
    return accepted.on("data", (chunk: Buffer) => sink.received(chunk, chunk.length)).resume();
  }
  internals._handle = null;
  accepted.destroy();
  const options: SocketConstructorOpts & { handle: unknown; onread: OnReadOpts } = {
    handle,
    allowHalfOpen: true,
    onread: {
      buffer: () => sink.target(),
      callback(length, bytes): boolean {
        sink.received(bytes as Buffer, length);
        return true;
      },
    },
  };
  return new Socket(options);
}
