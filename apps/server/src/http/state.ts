import type { Broker } from "@varve/broker";

export interface RecoveryProgress {
  readonly phase: string;
  readonly doneBytes: number;
  readonly totalBytes: number;
}

/** Where the server is in its life. HTTP listens through all of it, since recovery can be long. */
export type ServerState =
  | { readonly status: "recovering"; readonly progress?: RecoveryProgress | undefined }
  | { readonly status: "ready"; readonly broker: Broker }
  | { readonly status: "closing" };
