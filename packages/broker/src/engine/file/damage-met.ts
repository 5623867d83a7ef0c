import { type Damage, describeDamage, StoreError } from "@varve/store";
import type { BrokerEvent } from "../../events.ts";
import type { DamagedPlace } from "../stats.ts";
import { firstSentence } from "./errors.ts";

const PLACES_MAX = 100;

/** The damage that reads have met. A Kafka client is told only a code, so an operator hears of it here. */
export class DamageMet {
  readonly places: DamagedPlace[] = [];
  readonly #onEvent: (event: BrokerEvent) => void;

  constructor(onEvent: (event: BrokerEvent) => void) {
    this.#onEvent = onEvent;
  }

  readonly note = (damage: Damage): void => {
    this.#add({ file: damage.file, position: damage.start }, describeDamage(damage));
  };

  /** Any other error is passed over. */
  noteError(error: unknown): void {
    if (!(error instanceof StoreError) || error.code !== "STORE_DAMAGED") return;
    this.#add({ file: error.file ?? "", position: error.position ?? 0 }, firstSentence(error));
  }

  #add(place: DamagedPlace, what: string): void {
    const known = this.places.some(({ position }) => position === place.position);
    if (known || this.places.length >= PLACES_MAX) return;
    this.places.push(place);
    const message = `${what}. Reads there fail, and its segment is kept. Restore the file from a backup, or stop the broker and run varve repair.`;
    this.#onEvent({ level: "error", code: "damage-found", message });
  }
}
