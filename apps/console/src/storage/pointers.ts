import type { Pointers } from "@varve/server/api";

export interface PointerKind {
  readonly key: keyof Pointers;
  readonly label: string;
  readonly meaning: string;
}

/** In the order that a message passes them. */
export const POINTERS: readonly PointerKind[] = [
  { key: "written", label: "Written", meaning: "In the log’s memory" },
  { key: "committed", label: "Committed", meaning: "Survives a crash" },
  { key: "flushed", label: "Flushed", meaning: "Survives a power cut" },
  { key: "indexed", label: "Indexed", meaning: "Found by key" },
];
