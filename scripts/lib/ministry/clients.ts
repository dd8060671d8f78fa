// Clients of the ministry that share their account's rate with every other job, and slow down together on a 429.
import type { Collection, Document } from "mongodb";
import { type Booking, LONGEST_PAUSE_MS, RateLimit } from "../mongo/rate_limit.ts";
import { OutageError } from "../platform/errors.ts";
import { accountTag, Ministry, type Throttled } from "./client.ts";
import type { Account } from "./tw_einvoice.resource.ts";

/** One call that is refused this often while others pass must not slow them for ever. */
const MOST_TRIES = 20;
const LONGEST_RETRY_AFTER_MS = 3_600_000;

export interface Patience {
  /** Seconds to wait for a reply. */
  request_timeout: number;
  /** The longest wait for a turn in the shared rate, after which a call throws an `OutageError`. By default, none. */
  patienceMs?: number;
}

/** Returns a maker of clients. `onSend` is told once of each call, however often a 429 has it sent again. */
export function ministryClients(
  store: { own<Schema extends Document>(name: string): Collection<Schema>; now(): Date },
  account: Account,
  { request_timeout: timeoutSeconds, patienceMs = Number.POSITIVE_INFINITY }: Patience,
  stop: AbortSignal = new AbortController().signal,
): (onSend?: () => void) => Ministry {
  const uuid = accountTag(account);
  const rate = new RateLimit(store.own<Booking>("rates"), uuid, account.requests_per_second, patienceMs);
  let throttledSince: number | undefined;

  function onAnswer(): void {
    throttledSince = undefined;
  }

  async function mayResend({ tries, sentAt, retryAfterMs }: Throttled): Promise<boolean> {
    throttledSince ??= sentAt;
    const throttledMs = performance.now() - throttledSince;
    await rate.slowDown(Math.min(retryAfterMs, LONGEST_RETRY_AFTER_MS), performance.now() - sentAt);
    if (tries >= MOST_TRIES || throttledMs > Math.min(patienceMs, LONGEST_PAUSE_MS)) return false;
    try {
      await rate.turn(stop);
      return true;
    } catch (error) {
      if (error instanceof OutageError || stop.aborted) return false;
      throw error;
    }
  }

  return (onSend) => {
    const turn = (): Promise<void> => rate.turn(stop).then(onSend);
    return new Ministry(account, { uuid, timeoutSeconds, now: store.now, turn, onAnswer, mayResend });
  };
}
