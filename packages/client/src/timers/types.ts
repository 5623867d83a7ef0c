import type { TopicName } from "../topics/define.ts";
import type { PageOf, Paging } from "../groups/types.ts";
import type { Message } from "../types.ts";

/** The scheduled messages that are still to come. */
export interface Timers {
  /** A page of them, the soonest first. */
  list(options?: TimerListOptions): Promise<TimerPage>;
  get(topic: TopicName, timer: TimerName): Promise<Timer | undefined>;
  /** It comes after the sends made before it. That a timer has fired is remembered for a day. */
  cancel(topic: TopicName, timer: TimerName): Promise<"cancelled" | NoTimer>;
  /** Delivers it now. A repeating timer goes on with the run after this one. */
  fire(topic: TopicName, timer: TimerName): Promise<"fired" | NoTimer>;
  /** Lets timers fire again after a restore, or after the broker's clock has leapt ahead. */
  resume(): Promise<{ readonly wasPaused: boolean }>;
}

/** The sender's `timerId`, or a timer from a listing. */
export type TimerName = string | { readonly handle: string };

export type NoTimer = "already-fired" | "not-found";

export interface TimerListOptions extends Paging {
  /** Default: every topic. */
  readonly topic?: TopicName | undefined;
}

export interface TimerPage extends PageOf<Timer> {
  /** Over all pages. */
  readonly total: number;
  /** None fires until `resume`. */
  readonly paused: boolean;
}

/** Moments are milliseconds since 1970. */
export interface Timer extends Pick<Message, "topic" | "key" | "value" | "headers"> {
  /** Names this run of this timer. */
  readonly handle: string;
  readonly timerId: string | undefined;
  readonly dueAt: number;
  readonly scheduledAt: number;
  /** If the sender chose one. */
  readonly partition: number | undefined;
  readonly everyMs: number | undefined;
  readonly cron: string | undefined;
  readonly timeZone: string | undefined;
  /** The runs that are left, with this one, if they are limited. */
  readonly times: number | undefined;
}
