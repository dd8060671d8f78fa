import { setTimeout as sleep } from "node:timers/promises";
import { OutageError } from "../platform/errors.ts";
import type { Store } from "../records/store.ts";

/** Calls go 2% slower than allowed, so that jitter on the way cannot put one too many into a second. */
const MARGIN = 1.02;
/** A job books at most this much time at once, and gives up a slot that it is this late for. */
const WINDOW_MS = 40;
const FEWEST_SLOTS = 16;

interface Booking {
  _id: string;
  /** The first free slot, in milliseconds of MongoDB's clock. */
  next: number;
  /** How far ahead the last booking was. */
  wait: number;
}

/** Spaces the calls of every job that shares an account, by booking time slots in one document. */
export class RateLimit {
  private readonly gapMs: number;
  private line: Promise<void> = Promise.resolve();
  /** The next booked slot, on this process's monotonic clock. */
  private slotAt = 0;
  private slotsLeft = 0;
  private booked = 0;

  constructor(
    private readonly store: Store,
    private readonly account: string,
    perSecond: number,
    private readonly patienceMs: number = Number.POSITIVE_INFINITY,
  ) {
    this.gapMs = (1000 * MARGIN) / perSecond;
  }

  /** Resolves when a call may go. Callers are served in order. */
  turn(stop: AbortSignal): Promise<void> {
    const turn = this.line.then(() => this.takeSlot(stop));
    this.line = turn.catch(() => {});
    return turn;
  }

  private async takeSlot(stop: AbortSignal): Promise<void> {
    for (;;) {
      stop.throwIfAborted();
      const early = this.slotAt - performance.now();
      if (this.slotsLeft === 0 || early < -WINDOW_MS) await this.book();
      else if (early >= 1) await sleep(early, undefined, { signal: stop });
      else break;
    }
    this.slotAt += this.gapMs;
    this.slotsLeft -= 1;
  }

  private async book(): Promise<void> {
    // Twice what the last booking was used for: slots that lapse are lost to every other job.
    const slots = Math.min(
      Math.ceil(WINDOW_MS / this.gapMs),
      Math.max(FEWEST_SLOTS, 2 * (this.booked - this.slotsLeft)),
    );
    this.booked = slots;
    const now = { $toDouble: "$$NOW" };
    const free = { $max: ["$next", now] };
    // A slot that would not be waited for is not booked, or a burst of webhooks would book hours ahead.
    const span = { $cond: [{ $lte: ["$wait", this.patienceMs] }, slots * this.gapMs, 0] };
    const booking = await this.store
      .own<Booking>("rates")
      .findOneAndUpdate(
        { _id: this.account },
        [{ $set: { wait: { $subtract: [free, now] } } }, { $set: { next: { $add: [free, span] } } }],
        {
          upsert: true,
          returnDocument: "after",
          writeConcern: { w: 1 },
        },
      );
    if (!booking) throw new Error("MongoDB did not return the booked time slot.");
    if (booking.wait > this.patienceMs) throw new OutageError("Other jobs have booked the next seconds of the rate.");
    this.slotAt = performance.now() + booking.wait;
    this.slotsLeft = slots;
  }
}
