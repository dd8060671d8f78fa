// The circuit breaker: every call goes through it, and it decides whether a bad reply is the record's or the service's.
// A failure is the record's own once a later call is answered. Until then it is unattributed.
import { OutageError, revived, SetupError } from "../platform/errors.ts";
import { type QueueContext, type Queued, stateOf } from "./context.ts";
import { type Health, SharedHealth } from "./health.ts";
import { NoStreak, type Outlet } from "./no_streak.ts";
import type { BatchResult } from "./tally.ts";
import { afterOutage, afterOwnFailure } from "./waits.ts";
import type { CallFailure, Result, Task, Worker } from "./worker.ts";

/** With this many unattributed failures, calls go one at a time. */
const FAILURES_BEFORE_PROBING = 3;
/** With this many probes failed too, it is an outage. */
const PROBES = 5;
/** A long row of stuck records, each refused by a service that has answered others in this run, is no outage yet. */
const LONGEST_STUCK_ROW = 100;
const NOTE_EVERY_MS = 1000;
/** A caller that cannot wait makes no call for this long after trouble, nor beside one that is slow. */
const COOL_DOWN_MS = 30_000;
const SLOW_MS = 400;

interface Unattributed<Item> {
  records: Item[];
  failure: CallFailure;
  order: number;
  failedAt: Date;
  isProbe: boolean;
}

export class CircuitBreaker<Item extends Queued, Outcome extends Result<Item>> {
  private readonly shared: SharedHealth;
  private readonly noes: NoStreak<Item, Outcome>;
  private health: Health = { _id: "" };
  private failures: Unattributed<Item>[] = [];
  private probe: Promise<void> | undefined;
  private started = 0;
  private newestAnswered = 0;
  private answered = 0;
  private answeredAt: Date | undefined;
  private notedAt = 0;
  private doubt: BatchResult["doubt"];

  /** `isImpatient`: someone waits for this job's answer, so it asks only a healthy service. */
  constructor(
    private readonly context: QueueContext<Item>,
    private readonly worker: Worker<Item, Outcome>,
    private readonly outlet: Outlet<Outcome>,
    private readonly isImpatient: boolean,
  ) {
    this.shared = new SharedHealth(context);
    this.noes = new NoStreak(context, worker, outlet, this.shared);
  }

  /** Ends a batch whose run another batch has stopped, before it makes a call. */
  async open(): Promise<void> {
    const { health, trouble } = await this.shared.read();
    if (trouble?.stopped) throw revived(trouble.stopped);
    this.health = health;
    await this.noes.open(health);
  }

  /** Never rejects, since its caller would then return while calls that are already paid for are under way. */
  async call(task: Task<Item, Outcome>): Promise<void> {
    while (this.probe || this.noes.confirming) await (this.probe ?? this.noes.confirming);
    if (this.outlet.stopper.signal.aborted) return;
    const isProbe = this.failures.length >= FAILURES_BEFORE_PROBING;
    const attempt = this.attempt(task, isProbe).catch((error) => this.outlet.stopper.abort(error));
    if (isProbe) this.probe = attempt;
    await attempt;
    if (isProbe) this.probe = undefined;
  }

  /** Tells the other jobs that the service answers. */
  async noteAnswers(everyMs: number = NOTE_EVERY_MS): Promise<void> {
    const [answered_at, yes_at] = [this.answeredAt, this.noes.yesAt];
    if (!answered_at || Date.now() - this.notedAt < everyMs) return;
    this.notedAt = Date.now();
    this.answeredAt = undefined;
    await this.shared.update({
      $max: { answered_at, ...(yes_at && { yes_at }) },
      $unset: { failures: 1, asking_since: 1 },
      ...(yes_at && { $pull: { noes: { at: { $lte: yes_at } } } }),
    });
  }

  /** Settles the last calls, which have no later one to be judged by. */
  async finish(): Promise<Pick<BatchResult, "answered" | "confirmed" | "doubt">> {
    await this.noteAnswers(0);
    await this.finishFailures();
    this.doubt = (await this.noes.finish()) ?? this.doubt;
    return {
      answered: this.answered,
      confirmed: !!this.noes.yesAt && !this.noes.isDoubted,
      ...(this.doubt && { doubt: this.doubt }),
    };
  }

  /** Other errors are this job's alone, and its flow retries it. */
  async stopRun(error: unknown): Promise<void> {
    if (this.isImpatient || !(error instanceof SetupError || error instanceof OutageError)) return;
    await this.shared.updateRun({ $set: { stopped: { name: error.name, message: error.message } } });
  }

  private async attempt(task: Task<Item, Outcome>, isProbe: boolean): Promise<void> {
    const [order, at] = [++this.started, this.context.now()];
    const { outcomes, answer, failure, isUnasked } = await (this.isImpatient ? this.runIfHealthy(task) : task.run());
    if (failure) {
      const records = task.records.filter((record) => !outcomes.some((each) => each.record === record));
      this.failures.push({ records, failure, isProbe, order, failedAt: this.context.now() });
    } else if (!isUnasked) {
      this.answered += 1;
      this.answeredAt = this.context.now();
      this.newestAnswered = Math.max(this.newestAnswered, order);
    }
    if (this.failures.length > 0) this.attribute((each) => each.order < this.newestAnswered, afterOwnFailure);
    await this.noes.add({ task, order, at, outcomes, answer }, () => ++this.started);
    if (failure && this.failures.filter((each) => each.isProbe).length >= PROBES) await this.stopUnlessOthersWork();
  }

  private async runIfHealthy(task: Task<Item, Outcome>): ReturnType<typeof task.run> {
    const { failures = 0, failed_at, asking_since, distrusted_at } = this.health;
    const now = this.context.now();
    const age = (time?: Date): number => (time ? now.getTime() - time.getTime() : Number.POSITIVE_INFINITY);
    const isFailing = failures >= FAILURES_BEFORE_PROBING && age(failed_at) < COOL_DOWN_MS;
    const isSlow = age(asking_since) > SLOW_MS && age(asking_since) < COOL_DOWN_MS;
    if (isFailing || isSlow || (this.noes.isDoubted && age(distrusted_at) < COOL_DOWN_MS)) {
      throw new OutageError("The service has just been failing or slow, so the next run makes the call.");
    }
    // Only a call that turns out slow is made known, which spares the quick ones a write.
    const notice = setTimeout(() => this.shared.update({ $set: { asking_since: now } }).catch(() => {}), SLOW_MS);
    return task.run().finally(() => clearTimeout(notice));
  }

  private async stopUnlessOthersWork(): Promise<void> {
    const { health } = await this.shared.read();
    const [first, last] = [this.failures[0], this.failures.at(-1)];
    if (!first || !last) return;
    if (health.answered_at && health.answered_at > first.failedAt) {
      return this.attribute(() => true, afterOwnFailure);
    }
    const mayBeStuck = this.failures.length <= LONGEST_STUCK_ROW && this.failures.every((f) => f.failure.isRefusal);
    if (!mayBeStuck || !this.runHadAnswers(health)) throw last.failure.asError();
  }

  /** For these, any answer in the run counts. Batches can be too small to tell an outage alone, so they add up. */
  private async finishFailures(): Promise<void> {
    const [count, last] = [this.failures.length, this.failures.at(-1)];
    if (!last) return;
    const { stopper } = this.outlet;
    const health = await this.shared.update({ $inc: { failures: count }, $max: { failed_at: this.context.now() } });
    const areOwn = !stopper.signal.aborted && this.runHadAnswers(health);
    this.attribute(() => true, areOwn ? afterOwnFailure : afterOutage);
    if (stopper.signal.aborted) return;
    const error = last.failure.asError();
    if (!areOwn) this.doubt = { name: error.name, message: error.message, unless: "answered" };
    if (this.answered > 0 || this.isImpatient) return;
    const { unanswered = 0 } = await this.shared.updateRun({ $inc: { unanswered: count } });
    if (Math.min(unanswered, health.failures ?? 0) >= FAILURES_BEFORE_PROBING + PROBES) stopper.abort(error);
  }

  private runHadAnswers({ answered_at }: Health): boolean {
    return this.answered > 0 || (!!answered_at && answered_at >= this.context.run.started_at);
  }

  private attribute(which: (failure: Unattributed<Item>) => boolean, rule: typeof afterOutage): void {
    const taken = this.failures.filter(which);
    this.failures = this.failures.filter((each) => !which(each));
    for (const { records, failure } of taken) {
      for (const record of records) {
        const wait = rule(failure, stateOf(this.context, record) ?? {}, this.context.now());
        this.outlet.add(this.worker.outcomeOfWait(record, wait));
      }
    }
  }
}
