// What a call without a usable answer means for its record: how long it waits, and when to give up.
import { DAY_MS } from "../platform/calendar.ts";
import type { QueueState } from "./context.ts";
import type { CallFailure } from "./worker.ts";

const FIRST_WAIT_MS = 15 * 60_000;
const MOST_FAILURES = 30;
/** After a short outage every record is due at once. In a long one, a record that keeps being the probe rests too. */
const DOUBTS_WITHOUT_WAIT = 3;

type Counts = Partial<Pick<QueueState, "failures" | "doubts">>;

export interface Wait {
  reason: string;
  /** None: the record has failed too often. */
  due_at?: Date;
  state: Counts;
  /** The failure was the record's own, and not the service's. */
  isOwn: boolean;
}

/** Other calls worked. */
export function afterOwnFailure({ reason, waitMs }: CallFailure, before: Counts, now: Date): Wait {
  const failures = (before.failures ?? 0) + 1;
  const due_at = failures < MOST_FAILURES ? later(now, waitMs ?? growingWait(failures)) : undefined;
  return { reason, due_at, state: { failures, doubts: 0 }, isOwn: true };
}

/** Nothing else worked either. The record only moves to the back of the queue, so that the next probe is another. */
export function afterOutage({ reason }: CallFailure, before: Counts, now: Date): Wait {
  const doubts = (before.doubts ?? 0) + 1;
  const steps = before.failures ? before.failures + doubts : doubts - DOUBTS_WITHOUT_WAIT;
  return { reason, due_at: later(now, steps > 0 ? growingWait(steps) : 0), state: { doubts }, isOwn: false };
}

/** The service said no, and could not be believed. */
export function afterUnconfirmedNo(now: Date, waitMs: number): Wait {
  return { reason: "unconfirmed_no", due_at: later(now, waitMs), state: {}, isOwn: false };
}

function growingWait(step: number): number {
  return Math.min(FIRST_WAIT_MS * 2 ** (step - 1), DAY_MS);
}

function later(now: Date, ms: number): Date {
  return new Date(now.getTime() + ms);
}
