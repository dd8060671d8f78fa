// Works through one batch of a queue.
import type { ObjectId } from "mongodb";
import pMap from "p-map";
import type { Ministry } from "../ministry/client.ts";
import { ministryClients, type Patience } from "../ministry/clients.ts";
import { Failure } from "../ministry/failures.ts";
import type { Account } from "../ministry/tw_einvoice.resource.ts";
import { OutageError, SetupError } from "../platform/errors.ts";
import { progress } from "../platform/progress.ts";
import { type Desk, placeOf } from "../records/desk.ts";
import { RENEW_EVERY_MS } from "../records/leases.ts";
import { KINDS, type StoredRecord } from "../records/record.ts";
import { type Outcome, type Result, readResults, writeVerdicts } from "../records/verdicts.ts";
import { Blame, FAILURES_OF_AN_OUTAGE, PROBES, type Suspect } from "./blame.ts";
import type { Checker, Decision } from "./checker.ts";
import { SharedHealth } from "./health.ts";
import { Intake, type Task } from "./intake.ts";
import { type BatchResult, Tally } from "./tally.ts";
import { afterDoubt, afterOwnFailure } from "./waits.ts";
import { Writer } from "./writer.ts";

export interface Pace extends Patience {
  concurrency: number;
}

export class Batch {
  private readonly stopper = new AbortController();
  private readonly blame = new Blame<Task>();
  private readonly tally = new Tally();
  private readonly health: SharedHealth;
  private readonly intake: Intake;
  private readonly writer: Writer;
  private readonly ministry: (onSend: () => void) => Ministry;
  private readonly skipped: StoredRecord[] = [];
  private answered = 0;
  private answeredAt: Date | undefined;
  private suspectsSince: Date;
  private showProgress = (): void => {};

  constructor(
    private readonly desk: Desk,
    account: Account,
    private readonly checker: Checker,
    private readonly pace: Pace,
  ) {
    this.health = new SharedHealth(desk);
    this.suspectsSince = desk.run.started_at;
    this.ministry = ministryClients(desk.store, account, pace, this.stopper.signal);
    this.writer = new Writer(
      (outcomes) => this.write(outcomes),
      (error) => this.stopper.abort(error),
    );
    this.intake = new Intake(desk, checker, {
      decide: (record, decision) => this.decide(record, decision),
      pass: (result) => this.count(result),
      room: () => this.writer.room(),
    });
  }

  async work(ids: ObjectId[]): Promise<BatchResult> {
    await this.health.throwIfStopped();
    const { signal } = this.stopper;
    const { concurrency } = this.pace;
    const report = progress(`${this.desk.queue.kind}s done`);
    this.showProgress = () => report(this.tally.done, ids.length);
    // A failed renewal is no fault yet: a verdict's write checks the lease.
    const heartbeat = setInterval(() => this.intake.renewLeases().catch(() => {}), RENEW_EVERY_MS);
    try {
      const tasks = untilFault(this.intake.tasks(ids, concurrency, signal), this.stopper);
      await pMap(tasks, (task) => this.attempt(task), { concurrency });
      await this.intake.idle();
      const doubt = await this.judgeSuspects();
      await this.writer.flush();
      await this.intake.giveBack();
      if (signal.aborted) throw await this.stopRun(signal.reason);
      await this.countSkipped();
      return { ...this.tally.result, answered: this.answered, ...(doubt && { doubt }) };
    } finally {
      clearInterval(heartbeat);
      await this.writer.flush();
    }
  }

  /** Never rejects, since p-map would then return while calls that are already paid for are under way. */
  private async attempt(task: Task): Promise<void> {
    const turn = await this.blame.begin();
    try {
      if (this.stopper.signal.aborted) return;
      const decision = await task.call.ask(this.ministry(() => this.intake.sent(task)));
      if (decision instanceof Failure && decision.reason !== "not_found") {
        if (this.blame.suspects.length === 0) this.suspectsSince = this.desk.store.now();
        this.settleFailures(this.blame.failed({ task, failure: decision, turn }), afterOwnFailure);
        if (this.blame.failedProbes >= PROBES) await this.stopUnlessOthersWork(decision);
        return;
      }
      this.answered += 1;
      this.answeredAt = this.desk.store.now();
      this.settleFailures(this.blame.answered(turn), afterOwnFailure);
      if (decision instanceof Failure) this.settleFailures([{ task, failure: decision, turn }], afterOwnFailure);
      else for (const record of task.records) this.decide(record, decision);
    } catch (error) {
      this.stopper.abort(error);
    } finally {
      this.blame.end(turn);
    }
  }

  private async stopUnlessOthersWork(failure: Failure): Promise<void> {
    const since = new Date(this.suspectsSince.getTime() + 1);
    if (await this.health.answeredSince(since)) this.settleFailures(this.blame.takeAll(), afterOwnFailure);
    else if (!this.blame.couldBeStuckRecords || !(await this.runHadAnswers())) this.stopper.abort(failure.asError());
  }

  private async runHadAnswers(): Promise<boolean> {
    return this.answered > 0 || this.health.answeredSince(this.desk.run.started_at);
  }

  /** The last failures of a batch have no later call to be judged by, so any answer in the run counts. */
  private async judgeSuspects(): Promise<BatchResult["doubt"]> {
    const suspects = this.blame.takeAll();
    const last = suspects.at(-1);
    if (!last) return undefined;
    const { signal } = this.stopper;
    const areOwn = !signal.aborted && (await this.runHadAnswers());
    this.settleFailures(suspects, areOwn ? afterOwnFailure : afterDoubt);
    if (signal.aborted) return undefined;
    const error = last.failure.asError();
    if (this.answered === 0 && (await this.health.addUnanswered(suspects.length)) >= FAILURES_OF_AN_OUTAGE) {
      this.stopper.abort(error);
    }
    return areOwn ? undefined : { name: error.name, message: error.message };
  }

  private settleFailures(suspects: Suspect<Task>[], rule: typeof afterDoubt): void {
    for (const { task, failure } of suspects) {
      for (const record of task.records) {
        this.decide(record, rule(failure, placeOf(this.desk, record) ?? {}, this.desk.store.now()));
      }
    }
  }

  /** In a queue of settled records only the ministry's clear "no" changes one. All else is noted, and it stays due. */
  private decide(record: StoredRecord, decision: Decision): void {
    const { takes, kind } = this.desk.queue;
    const stays = takes !== "pending" && decision.status !== KINDS[kind].no;
    this.writer.add(
      stays ? { ...decision, record, status: takes, due_at: undefined, quiet: true } : { ...decision, record },
    );
  }

  private async write(outcomes: Outcome[]): Promise<void> {
    const write = this.checker.write ?? writeVerdicts;
    const noted = this.answeredAt && this.health.noteAnswer(this.answeredAt);
    const [results] = await Promise.all([write(this.desk, outcomes), noted]);
    for (const result of results) {
      this.count(result);
      this.intake.settled(result.record);
    }
    this.showProgress();
  }

  private count(result: Result): void {
    if (result.status === "skipped" && !this.desk.dryRun) this.skipped.push(result.record);
    else this.tally.add(result);
  }

  /** Another batch of this run may have been approving them, for a younger copy's sake. */
  private async countSkipped(): Promise<void> {
    for (const result of await readResults(this.desk, this.skipped)) this.tally.add(result);
  }

  /** Other faults are this job's alone, and its flow retries it. */
  private async stopRun(error: unknown): Promise<unknown> {
    if (error instanceof SetupError || error instanceof OutageError) await this.health.stop(error);
    return error;
  }
}

async function* untilFault<Item>(items: AsyncIterable<Item>, stopper: AbortController): AsyncGenerator<Item> {
  try {
    yield* items;
  } catch (error) {
    stopper.abort(error);
  }
}
