export type { StompLimits } from "./limits.ts";
export { listenStomp, type StompListener, type StompOptions } from "./listener.ts";
