// What a failed call means for its record: how long it waits, and when a person must look.

import type { Failure } from "../ministry/failures.ts";
import { DAY_MS } from "../platform/calendar.ts";
import type { Place } from "../records/record.ts";
import type { Decision } from "./checker.ts";

const FIRST_WAIT_MS = 15 * 60_000;
const MOST_FAILURES = 30;
/** After a short outage every record is due at once. In a long one, a record that keeps being the probe rests too. */
const DOUBTS_WITHOUT_WAIT = 3;

type Counts = Partial<Pick<Place, "failures" | "doubts">>;

/** Other calls worked, so the failure is the record's own. */
export function afterOwnFailure(failure: Failure, before: Counts, now: Date): Decision {
  const failures = (before.failures ?? 0) + 1;
  if (failures >= MOST_FAILURES) return { status: "needs_review", reason: "too_many_failures" };
  const wait = failure.reason === "too_many_queries" ? DAY_MS : growingWait(failures);
  return { status: "pending", reason: failure.reason, due_at: later(now, wait), place: { failures, doubts: 0 } };
}

/** Nothing else worked either. The record only moves to the back of the queue, so that the next probe is another. */
export function afterDoubt(failure: Failure, before: Counts, now: Date): Decision {
  const doubts = (before.doubts ?? 0) + 1;
  const steps = before.failures ? before.failures + doubts : doubts - DOUBTS_WITHOUT_WAIT;
  const due_at = later(now, steps > 0 ? growingWait(steps) : 0);
  return { status: "pending", reason: failure.reason, due_at, place: { doubts }, quiet: true };
}

function growingWait(step: number): number {
  return Math.min(FIRST_WAIT_MS * 2 ** (step - 1), DAY_MS);
}

function later(now: Date, ms: number): Date {
  return new Date(now.getTime() + ms);
}
