import type { Need } from "../api/session.ts";

export interface MainPage {
  readonly label: string;
  readonly to: string;
  /** Pressed after `g`. */
  readonly key: string;
  /** Without it, the page is left out of the navigation. */
  readonly needs?: Need;
}

export const PAGES: readonly MainPage[] = [
  { label: "Overview", to: "/", key: "o", needs: "observe" },
  { label: "Storage", to: "/storage", key: "s", needs: "observe" },
  { label: "Topics", to: "/topics", key: "t" },
  { label: "Groups", to: "/groups", key: "g" },
  { label: "Timers", to: "/timers", key: "i" },
  { label: "Transactions", to: "/transactions", key: "x" },
  { label: "Users", to: "/users", key: "u" },
];
