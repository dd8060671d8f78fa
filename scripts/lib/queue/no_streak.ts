// The circuit breaker's watch on noes. A broken service may say no to everything, so a no is held back until a later
// call says yes. A short row at a job's end is written, and remembered, so that a job that finds it too long can undo it.
import { createHash } from "node:crypto";
import { idText } from "../mongo/ids.ts";
import { DAY_MS } from "../platform/calendar.ts";
import { OutageError } from "../platform/errors.ts";
import type { QueueContext, Queued } from "./context.ts";
import type { Health, SharedHealth, WrittenNo } from "./health.ts";
import type { BatchResult } from "./tally.ts";
import { afterUnconfirmedNo } from "./waits.ts";
import type { Attempt, Result, Task, Worker } from "./worker.ts";

const LONGEST_STREAK = 20;
const CONTROLS = 3;

/** Where the breaker sends what it has decided. */
export interface Outlet<Outcome> {
  add(outcome: Outcome): void;
  flush(): Promise<void>;
  stopper: AbortController;
}

interface Answered<Item, Outcome> extends Attempt<Outcome> {
  task: Task<Item, Outcome>;
  /** Its place among this job's calls, and the time, both as it began. */
  order: number;
  at: Date;
}

export class NoStreak<Item extends Queued, Outcome extends Result<Item>> {
  /** Set while controls are asked. Other calls wait for it. */
  confirming: Promise<void> | undefined;
  /** A row was too long, and no yes has come since. */
  isDoubted = false;
  yesAt: Date | undefined;
  private held: Answered<Item, Outcome>[] = [];
  private written: WrittenNo[] = [];
  private newestYes = 0;
  private confirmAt = LONGEST_STREAK;
  private controlsFailed = false;

  constructor(
    private readonly context: QueueContext<Item>,
    private readonly worker: Worker<Item, Outcome>,
    private readonly outlet: Outlet<Outcome>,
    private readonly shared: SharedHealth,
  ) {}

  async open(health: Health): Promise<void> {
    this.written = unanswered(health);
    this.isDoubted = isDistrusted(health);
    if (this.isDoubted) this.confirmAt = 1;
    // What a dry run or a killed job could not undo.
    await this.retract([...(health.disbelieved ?? []), ...(this.isDoubted ? this.written.splice(0) : [])], 0);
  }

  /** `nextOrder` gives a control its place among the calls. */
  async add(call: Answered<Item, Outcome>, nextOrder: () => number): Promise<void> {
    if (call.answer === "no" && call.order > this.newestYes) this.held.push(call);
    else this.stand([call]);
    if (call.answer === "yes") await this.onYes(call);
    else if (call.answer === "no" && !this.confirming && this.length >= this.confirmAt) {
      this.confirming = this.confirm(nextOrder());
      await this.confirming;
      this.confirming = undefined;
    }
  }

  /** Gives the run's doubt, if noes are left that nothing could confirm. */
  async finish(): Promise<BatchResult["doubt"]> {
    const { signal } = this.outlet.stopper;
    if (this.held.length === 0 && !this.controlsFailed) return undefined;
    if (!signal.aborted) {
      if (!this.isDoubted) await this.writeHeld();
      if (this.isDoubted || this.length >= LONGEST_STREAK) await this.confirm(Number.MAX_SAFE_INTEGER);
      this.newestYes = 0;
      if (!this.isDoubted) return undefined;
    }
    const waitMs = signal.aborted ? 0 : DAY_MS;
    this.postpone(this.held.splice(0), waitMs);
    if (!this.isDoubted) return undefined;
    const distrust = await this.shared.update({ $max: { distrusted_at: this.context.now() } });
    await this.retract([...this.written.splice(0), ...unanswered(distrust)], waitMs);
    const message =
      `The service said no to ${LONGEST_STREAK} or more ${this.context.noun}s in a row and yes to none, and none is ` +
      "known to be good that could test it. Nobody was rejected: they are asked about again in a day.";
    return { name: OutageError.name, message, unless: "confirmed" };
  }

  private get length(): number {
    const written = new Set(this.written.map(({ about }) => about));
    return written.size + this.held.filter(({ task }) => written.size === 0 || !written.has(this.about(task))).length;
  }

  private async confirm(order: number): Promise<void> {
    try {
      // What this job has just found good can then serve as a control.
      await this.outlet.flush();
      const at = this.context.now();
      const { control_turn = 0, yes_at } = await this.shared.update({ $inc: { control_turn: 1 } });
      const controls = (await this.worker.noes?.controls(control_turn, CONTROLS)) ?? [];
      let failed = 0;
      for (const control of controls) {
        const passes = await control();
        if (passes === false) failed += 1;
        if (!passes) continue;
        await this.shared.update({ $max: { yes_at: at }, $pull: { noes: { at: { $lte: at } } } });
        return await this.onYes({ order, at });
      }
      // In a first dry run nothing becomes a control, and another batch's yes is all there is to go by.
      if (failed === 0 && yes_at && yes_at >= (this.held[0]?.at ?? at)) return await this.onYes({ order, at });
      this.isDoubted = true;
      this.confirmAt = this.length + LONGEST_STREAK;
      this.controlsFailed = failed > 0;
      if (!this.controlsFailed) return;
      throw new OutageError(
        `The service says no to ${this.context.noun}s that are known to be good, so its other noes were not ` +
          "believed. Nobody was rejected: the records wait for the next run.",
      );
    } catch (error) {
      this.outlet.stopper.abort(error);
    }
  }

  private async onYes({ order, at }: { order: number; at: Date }): Promise<void> {
    // A slow yes says nothing of the noes that were asked for after it.
    if (this.controlsFailed || order < this.newestYes) return;
    this.newestYes = order;
    this.yesAt = at;
    this.written = [];
    const earlier = this.held.filter((call) => call.order < order);
    if (earlier.length === 0 && this.held.length >= LONGEST_STREAK) return;
    this.held = this.held.filter((call) => call.order > order);
    const wasDoubted = this.isDoubted;
    this.isDoubted = false;
    this.confirmAt = LONGEST_STREAK;
    // The service may only just have recovered. If so, it no longer says what it said first.
    if (wasDoubted && earlier[0] && (await earlier[0].task.run()).answer !== "no") this.postpone(earlier, 0);
    else this.stand(earlier);
  }

  private async writeHeld(): Promise<void> {
    const noes = this.held.map(({ task, at }) => ({
      about: this.about(task),
      ids: task.records.map((r) => r._id),
      at,
    }));
    // Remembered first, in case this job dies. Looked at again after, in case another has undone the row meanwhile.
    const before = await this.shared.update({ $push: { noes: { $each: noes } } });
    if (!isDistrusted(before)) this.stand(this.held.splice(0));
    await this.outlet.flush();
    const { health } = await this.shared.read();
    this.isDoubted = isDistrusted(before) || isDistrusted(health);
    this.written = unanswered({ ...health, noes: [...(health.noes ?? []), ...noes] });
  }

  /** They are set apart first, where no later yes can make them stand. A dry run leaves their verdicts to a real one. */
  private async retract(noes: WrittenNo[], waitMs: number): Promise<void> {
    if (noes.length === 0) return;
    const times = noes.map(({ at }) => at);
    await this.shared.update({ $addToSet: { disbelieved: { $each: noes } }, $pull: { noes: { at: { $in: times } } } });
    const ids = noes.flatMap((no) => no.ids);
    const since = new Date(Math.min(...times.map(Number)));
    // This job's own verdicts may rest on them too.
    await this.outlet.flush();
    await this.worker.noes?.retract(ids, since, afterUnconfirmedNo(this.context.now(), waitMs));
    if (!this.context.dryRun) await this.shared.update({ $pull: { disbelieved: { at: { $in: times } } } });
  }

  private stand(calls: Answered<Item, Outcome>[]): void {
    for (const { outcomes } of calls) for (const outcome of outcomes) this.outlet.add(outcome);
  }

  private postpone(calls: Answered<Item, Outcome>[], waitMs: number): void {
    const wait = afterUnconfirmedNo(this.context.now(), waitMs);
    for (const { record } of calls.flatMap(({ outcomes }) => outcomes)) {
      this.outlet.add(this.worker.outcomeOfWait(record, wait));
    }
  }

  private about({ records }: Task<Item, Outcome>): string {
    const record = records[0] as Item;
    const key = this.worker.keyOf?.(record) ?? idText(record._id);
    return createHash("sha256").update(key).digest("base64url").slice(0, 8);
  }
}

function isDistrusted({ distrusted_at, yes_at }: Health): boolean {
  return !!distrusted_at && distrusted_at >= (yes_at ?? 0);
}

function unanswered({ noes = [], yes_at }: Health): WrittenNo[] {
  return noes.filter(({ at }) => !yes_at || at >= yes_at);
}
