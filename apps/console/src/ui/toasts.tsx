import { type ReactNode, useSyncExternalStore } from "react";
import { visible } from "./text.tsx";

const SHOWN_MS = { good: 5000, bad: 12_000 };
const MOST = 3;

interface Toast {
  readonly id: number;
  readonly text: string;
  readonly tone: keyof typeof SHOWN_MS;
}

let toasts: readonly Toast[] = [];
let count = 0;
const listeners = new Set<() => void>();

function show(next: readonly Toast[]): void {
  toasts = next;
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** Says how an action ended. It outlasts the row or the page that the action removed. */
export function announce(text: string, tone: Toast["tone"] = "good"): void {
  const toast = { id: count++, text, tone };
  show([...toasts, toast].slice(-MOST));
  setTimeout(() => show(toasts.filter((each) => each !== toast)), SHOWN_MS[tone]);
}

export function Toasts(): ReactNode {
  return (
    <div className="toasts" role="log" aria-label="Outcomes">
      {useSyncExternalStore(subscribe, () => toasts).map(({ id, text, tone }) => (
        <span key={id} data-tone={tone}>
          {visible(text)}
        </span>
      ))}
    </div>
  );
}
