export { SeededRandom } from "./random.ts";
export { SimulatedClock } from "./simulated-clock.ts";
export { SimulatedDisk, type SimulatedDiskOptions } from "./simulated-disk.ts";
export type { DiskCall, DiskOperation, Interceptor, Verdict } from "./simulated-process.ts";
