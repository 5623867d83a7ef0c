import type { Socket } from "node:net";

/** What carries one connection's frames. */
export interface Link {
  readonly protocol: "stomp" | "stomp-websocket";
  /** Beneath it: for its addresses and counts, to hear it close, and to destroy it. */
  readonly socket: Socket;
  /** Bytes that have come, and that it holds back until their WebSocket message is whole. */
  readonly heldBytes: number;
  /** A chunk is empty if only `heldBytes` has changed. */
  listen(onData: (chunk: Buffer) => void, onEnd: () => void): void;
  pause(): void;
  resume(): void;
  /** `done` may never be called if the socket closes. */
  write(frames: readonly Buffer[], done: (error?: Error | null) => void): void;
  /** Closes it, after what has been written. */
  end(): void;
}

export function tcpLink(socket: Socket): Link {
  return {
    protocol: "stomp",
    socket,
    heldBytes: 0,
    listen: (onData, onEnd) => void socket.on("data", onData).on("end", onEnd).resume(),
    pause: () => void socket.pause(),
    resume: () => void socket.resume(),
    write(frames, done): void {
      for (const [at, frame] of frames.entries())
        socket.write(frame, at === frames.length - 1 ? done : undefined);
    },
    end: () => void socket.end(),
  };
}
