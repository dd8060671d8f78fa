// Turns a batch's ids into calls: leases records in small chunks just before they are needed, and counts the calls.
import type { ObjectId } from "mongodb";
import { idText } from "../mongo/ids.ts";
import { refundCalls, spendCalls } from "../records/call_budget.ts";
import { type Desk, freeToTake } from "../records/desk.ts";
import { isLeasedTo, lease, readRecords, release, renew } from "../records/leases.ts";
import type { StoredRecord } from "../records/record.ts";
import { type Result, resultInRun } from "../records/verdicts.ts";
import type { Call, Checker, Decision } from "./checker.ts";

/** Chunks grow fourfold while one lasts less than this, so that it is small wherever calls are slow. */
const BRISK_MS = 500;
const LARGEST_CHUNK = 1000;

export interface Task {
  call: Call;
  records: StoredRecord[];
}

export interface Outlet {
  decide(record: StoredRecord, decision: Decision): void;
  /** A record that this job has no work on. */
  pass(result: Result): void;
  room(): Promise<void>;
}

export class Intake {
  private readonly held = new Map<string, ObjectId>();
  private readonly unsent = new Set<Task>();
  private ahead: Promise<Task[]> = Promise.resolve([]);

  constructor(
    private readonly desk: Desk,
    private readonly checker: Checker,
    private readonly outlet: Outlet,
  ) {}

  /** The next chunk is made ready while the last one's calls are under way. */
  async *tasks(ids: ObjectId[], firstChunk: number, stop: AbortSignal): AsyncGenerator<Task> {
    let size = firstChunk;
    let taken = 0;
    let tasks: Task[] = [];
    while (!stop.aborted && (taken < ids.length || tasks.length > 0)) {
      const began = performance.now();
      this.ahead = taken < ids.length ? this.prepare(ids.slice(taken, taken + size)) : Promise.resolve([]);
      // Its error is met below, after this chunk.
      this.ahead.catch(() => {});
      taken += size;
      for (const task of tasks) if (!stop.aborted) yield task;
      // The first chunk finds every lane free, so it says nothing about the pace.
      const isBrisk = taken > 2 * firstChunk && performance.now() - began < BRISK_MS;
      size = isBrisk ? Math.min(size * 4, LARGEST_CHUNK) : Math.max(firstChunk, Math.floor(size / 4));
      tasks = await this.ahead;
    }
  }

  sent(task: Task): void {
    this.unsent.delete(task);
  }

  settled(record: StoredRecord): void {
    this.held.delete(idText(record._id));
  }

  renewLeases(): Promise<void> {
    return renew(this.desk, [...this.held.values()]);
  }

  /** Waits for a chunk that is still being made ready. */
  async idle(): Promise<void> {
    await this.ahead.catch(() => {});
  }

  /** Gives back the leases and the calls that a stopped job did not use. */
  async giveBack(): Promise<void> {
    await release(this.desk, [...this.held.values()], this.desk.owner);
    await refundCalls(
      this.desk.store,
      [...this.unsent].flatMap(({ call }) => call.invoiceKey ?? []),
    );
  }

  private async prepare(ids: ObjectId[]): Promise<Task[]> {
    await this.outlet.room();
    const records = await this.take(ids);
    const plans = await Promise.all(records.map((record) => this.checker.plan(record)));
    const tasks = new Map<unknown, Task>();
    for (const [index, plan] of plans.entries()) {
      const record = records[index] as StoredRecord;
      if ("ask" in plan) {
        const task = tasks.get(plan.question ?? plan) ?? { call: plan, records: [] };
        tasks.set(plan.question ?? plan, task);
        task.records.push(record);
      } else this.outlet.decide(record, plan);
    }
    return this.withinBudget([...tasks.values()]);
  }

  private async take(ids: ObjectId[]): Promise<StoredRecord[]> {
    const { desk } = this;
    if (!desk.dryRun) for (const id of ids) this.held.set(idText(id), id);
    const { records, refused } = desk.dryRun
      ? { records: await readRecords(desk, ids, freeToTake(desk)), refused: undefined }
      : await lease(desk, ids, freeToTake(desk));
    const found = new Map(records.map((record) => [idText(record._id), record]));
    return ids.flatMap((_id) => {
      const record = found.get(idText(_id)) ?? { _id, tag: "", data: {} };
      // A person can settle a record between its lease and this read.
      const isOurs = desk.dryRun || isLeasedTo(desk, record);
      if (isOurs && desk.words.meaningOf(record.data?.gov?.status) === desk.queue.takes) return [record];
      if (!isOurs) this.settled(record);
      this.outlet.pass(refused?.has(idText(_id)) ? { record, status: "refused" } : resultInRun(desk, record));
      return [];
    });
  }

  private async withinBudget(tasks: Task[]): Promise<Task[]> {
    const counted = tasks.filter(({ call }) => call.invoiceKey);
    const allowed = await spendCalls(
      this.desk.store,
      counted.map(({ call }) => call.invoiceKey as string),
    );
    const spent = new Set(counted.filter((_, index) => !allowed[index]));
    for (const record of [...spent].flatMap(({ records }) => records)) {
      this.outlet.decide(record, { status: "needs_review", reason: "call_budget_spent" });
    }
    const ready = tasks.filter((task) => !spent.has(task));
    for (const task of ready) this.unsent.add(task);
    return ready;
  }
}
