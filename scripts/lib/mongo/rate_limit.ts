import { setTimeout as sleep } from "node:timers/promises";
import type { Collection, Document } from "mongodb";
import { OutageError } from "../platform/errors.ts";

/** Calls go 2% slower than allowed, so that jitter on the way cannot put one too many into a second. */
const MARGIN = 1.02;
/** A job books at most this much time at once, and gives up a slot that it is this late for. */
const WINDOW_MS = 40;
const FEWEST_SLOTS = 16;
/** Each slowdown doubles the gap between calls, up to 16 times. The milliseconds make it felt at very high rates. */
const SLOWED_GAP = { mostTimes: 16, fromMs: 10, toMs: 100 };
/** A slowed gap then halves in the time of this many slowed calls. */
const HALF_LIFE_CALLS = 30;
/** No job holds its worker through a pause that is longer. */
export const LONGEST_PAUSE_MS = 60_000;

const NOW = { $toDouble: "$$NOW" };

/** Times are milliseconds of MongoDB's clock. */
export interface Booking {
  _id: string;
  /** The first free slot. */
  next: number;
  /** Of the last booking: how far ahead it was, the gap between its slots, and how much of a pause was left. */
  wait: number;
  gap: number;
  pause: number;
  /** The last slowdown: when it was, the gap that it set, and when calls might start again. */
  slowed?: { at: number; gap: number; until: number };
}

/** Spaces the calls of every job that shares an account, by booking time slots in one document. */
export class RateLimit {
  private readonly usualGapMs: number;
  private gapMs: number;
  private queue: Promise<unknown> = Promise.resolve();
  private slowing: Promise<unknown> | undefined;
  /** The next booked slot, on this process's monotonic clock. */
  private slotAt = 0;
  private slotsLeft = 0;
  private booked = 0;

  constructor(
    private readonly bookings: Collection<Booking>,
    private readonly account: string,
    perSecond: number,
    private readonly patienceMs: number = Number.POSITIVE_INFINITY,
  ) {
    this.usualGapMs = (1000 * MARGIN) / perSecond;
    this.gapMs = this.usualGapMs;
  }

  /** Resolves when a call may go. Callers are served in order. An `OutageError` says that the wait is too long. */
  turn(stop: AbortSignal): Promise<void> {
    const turn = this.queue.then(() => this.takeSlot(stop));
    this.queue = turn.catch(() => {});
    return turn;
  }

  /** Pauses every job, and halves the rate. Calls that were under way together halve it once. */
  async slowDown(pauseMs: number, sentMsAgo: number): Promise<void> {
    const { mostTimes, fromMs, toMs } = SLOWED_GAP;
    const widest = Math.max(mostTimes * this.usualGapMs, toMs);
    const doubled = { $min: [widest, { $max: [fromMs, { $multiply: [2, this.currentGap()] }] }] };
    const isNews = { $lt: ["$slowed.at", { $subtract: [NOW, sentMsAgo] }] };
    const slowed = {
      at: { $cond: [isNews, NOW, "$slowed.at"] },
      gap: { $cond: [isNews, doubled, "$slowed.gap"] },
      until: { $max: ["$slowed.until", { $add: [NOW, pauseMs] }] },
    };
    const next = { $max: ["$next", "$slowed.until", { $add: [NOW, "$slowed.gap"] }] };
    this.slowing = Promise.all([this.slowing, this.update([{ $set: { slowed } }, { $set: { next } }])]);
    await this.slowing;
  }

  private async takeSlot(stop: AbortSignal): Promise<void> {
    for (;;) {
      stop.throwIfAborted();
      const early = this.slotAt - performance.now();
      if (this.slowing) await this.dropSlots();
      else if (this.slotsLeft === 0 || early < -WINDOW_MS) await this.book();
      else if (early >= 1) await sleep(early, undefined, { signal: stop });
      else break;
    }
    this.slotAt += this.gapMs;
    this.slotsLeft -= 1;
  }

  /** Slots that were booked before a slowdown fall within its pause. */
  private async dropSlots(): Promise<void> {
    const { slowing } = this;
    this.slowing = undefined;
    this.slotsLeft = 0;
    await slowing;
  }

  private async book(): Promise<void> {
    // Twice what the last booking was used for: slots that lapse are lost to every other job.
    const wanted = this.patienceMs === 0 ? 1 : Math.max(FEWEST_SLOTS, 2 * (this.booked - this.slotsLeft));
    const slots = { $min: [wanted, { $ceil: { $divide: [WINDOW_MS, "$gap"] } }] };
    const free = { $max: ["$next", NOW] };
    const pause = { $max: [0, { $subtract: ["$slowed.until", NOW] }] };
    // A slot that would not be waited for is not booked, or a burst of webhooks would book hours ahead.
    const isTaken = { $and: [{ $lt: ["$wait", this.patienceMs + 1] }, { $lte: ["$pause", LONGEST_PAUSE_MS] }] };
    const booking = await this.update([
      { $set: { wait: { $subtract: [free, NOW] }, gap: this.currentGap(), pause } },
      { $set: { next: { $add: [free, { $cond: [isTaken, { $multiply: [slots, "$gap"] }, 0] }] } } },
    ]);
    if (booking.pause > LONGEST_PAUSE_MS) {
      const minutes = Math.ceil(booking.pause / 60_000);
      throw new OutageError(`The service asked for a pause (429), which ends within ${minutes} minutes.`);
    }
    if (booking.wait >= this.patienceMs + 1) throw new OutageError("Other jobs have booked the rate's next slots.");
    this.gapMs = booking.gap;
    this.slotAt = performance.now() + booking.wait;
    this.booked = Math.min(wanted, Math.ceil(WINDOW_MS / booking.gap));
    this.slotsLeft = this.booked;
  }

  private currentGap(): Document {
    const since = { $max: [0, { $subtract: [NOW, "$slowed.until"] }] };
    const halvings = { $divide: [since, { $multiply: [HALF_LIFE_CALLS, "$slowed.gap"] }] };
    return { $max: [this.usualGapMs, { $multiply: ["$slowed.gap", { $pow: [0.5, halvings] }] }] };
  }

  private async update(pipeline: Document[]): Promise<Booking> {
    const options = { upsert: true, returnDocument: "after", writeConcern: { w: 1 } } as const;
    const booking = await this.bookings.findOneAndUpdate({ _id: this.account }, pipeline, options);
    if (!booking) throw new Error("MongoDB did not return the booked time slot.");
    return booking;
  }
}
