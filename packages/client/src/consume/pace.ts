/** Prefetch covers this much work, which is many round trips and little to take from other members. */
const HORIZON_MS = 25;
const SMOOTHING = 1 / 16;

/** How many messages are worth leasing ahead: as many as will be finished within the horizon. */
export class Pace {
  readonly #lanes: number;
  readonly #most: number;
  #finished = 0;
  #msPerMessage = 0;

  constructor(lanes: number, most: number) {
    this.#lanes = lanes;
    this.#most = most;
  }

  /** It grows with what has been finished, so a consumer that crashes at once has leased little. */
  get ahead(): number {
    const soon = (this.#lanes * HORIZON_MS) / Math.max(this.#msPerMessage, Number.EPSILON);
    return Math.min(this.#most, this.#finished, Math.floor(soon));
  }

  record(messages: number, elapsedMs: number): void {
    const weight = this.#finished === 0 ? 1 : SMOOTHING;
    this.#msPerMessage += (elapsedMs / messages - this.#msPerMessage) * weight;
    this.#finished += messages;
  }

  reset(): void {
    this.#finished = 0;
  }
}
