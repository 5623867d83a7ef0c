import { isUtf8 } from "node:buffer";
import type { IncomingMessage } from "node:http";
import { type WebSocket, WebSocketServer } from "ws";
import type { StompLimits } from "../limits.ts";
import type { Link } from "./link.ts";

const SUBPROTOCOLS = ["v12.stomp", "v11.stomp", "v10.stomp", "stomp"];
/** Of a client's ping or pong, besides its data. */
const CONTROL_BYTES = 6;
const NOTHING = Buffer.alloc(0);

export type Upgrader = (request: IncomingMessage, head: Buffer, then: (link: Link) => void) => void;

/** Completes WebSocket handshakes, and answers a faulty one itself. */
export function upgrader({ headBytes, bodyBytes }: StompLimits): Upgrader {
  const server = new WebSocketServer({
    noServer: true,
    clientTracking: false,
    autoPong: false,
    maxPayload: headBytes + bodyBytes + 1,
    // Clients put binary bodies in text messages, and the reader checks the headers itself.
    skipUTF8Validation: true,
    handleProtocols: (offered) => SUBPROTOCOLS.find((name) => offered.has(name)) ?? false,
  });
  return (request, head, then) =>
    server.handleUpgrade(request, request.socket, head, (ws) => then(linkOver(ws, request)));
}

/** Messages are read as one stream, since clients split and join frames. Each frame written is one. */
function linkOver(ws: WebSocket, { socket }: IncomingMessage): Link {
  let heldBytes = 0;
  let ponging = false;
  const heard = (data: Buffer): void => {
    heldBytes = Math.max(0, heldBytes - CONTROL_BYTES - data.length);
  };
  // It closes by itself after an error, also one that comes before anybody listens.
  ws.on("error", () => {});
  ws.on("pong", heard).on("ping", (data) => {
    heard(data);
    // One at a time, or a client that pings and does not read would fill the memory.
    if (ponging) return;
    ponging = true;
    ws.pong(data, false, () => (ponging = false));
  });

  return {
    protocol: "stomp-websocket",
    socket,
    get heldBytes(): number {
      return heldBytes;
    },
    listen(onData, onEnd): void {
      socket.prependListener("data", (chunk: Buffer) => (heldBytes += chunk.length));
      socket.on("data", () => onData(NOTHING));
      ws.on("message", (data) => {
        heldBytes = 0;
        onData(data as Buffer);
      });
      ws.on("error", onEnd).on("close", onEnd);
    },
    pause: () => ws.pause(),
    resume: () => ws.resume(),
    write(frames, done): void {
      for (const [at, frame] of frames.entries())
        ws.send(frame, { binary: !isUtf8(frame) }, at === frames.length - 1 ? done : undefined);
    },
    end: () => ws.close(1000),
  };
}
