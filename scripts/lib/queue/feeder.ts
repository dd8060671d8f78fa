// Turns a batch's ids into tasks. It leases records in small chunks, just before they are needed.
import type { ObjectId } from "mongodb";
import { idText } from "../mongo/ids.ts";
import type { QueueContext, Queued } from "./context.ts";
import { freeToTake, isLeasedTo, lease, readRecords, release, renew } from "./leases.ts";
import type { Result, Task, Worker } from "./worker.ts";
import type { Writer } from "./writer.ts";

/** A chunk holds the calls of about this long, so it is small wherever calls are slow. */
const CHUNK_MS = 1000;
/** One quick chunk may be luck. */
const MOST_GROWTH = 16;
const LARGEST_CHUNK = 1000;

export class Feeder<Item extends Queued, Outcome extends Result<Item>> {
  /** Records whose key was being worked on. They stay leased, for a second pass. */
  readonly deferred = new Map<string, Item[]>();
  private readonly held = new Map<string, { _id: ObjectId; key?: string }>();
  private readonly unwrittenByKey = new Map<string, number>();
  private ahead: Promise<Task<Item, Outcome>[]> = Promise.resolve([]);

  /** `pass` takes the records that this job has no work on. */
  constructor(
    private readonly context: QueueContext<Item>,
    private readonly worker: Worker<Item, Outcome>,
    private readonly writer: Writer<Outcome>,
    private readonly pass: (result: Result<Item>) => void,
  ) {}

  tasks(ids: ObjectId[], firstChunk: number, stop: AbortSignal): AsyncGenerator<Task<Item, Outcome>> {
    return this.inChunks(ids, firstChunk, stop, async (chunk) => this.grouped(await this.take(chunk)));
  }

  deferredTasks(firstChunk: number, stop: AbortSignal): AsyncGenerator<Task<Item, Outcome>> {
    return this.inChunks([...this.deferred.values()], firstChunk, stop, async (groups) => groups);
  }

  written(record: Item): void {
    const id = idText(record._id);
    const key = this.held.get(id)?.key;
    this.held.delete(id);
    if (key === undefined) return;
    const left = (this.unwrittenByKey.get(key) ?? 1) - 1;
    if (left > 0) this.unwrittenByKey.set(key, left);
    else this.unwrittenByKey.delete(key);
  }

  renewLeases(): Promise<void> {
    return renew(this.context, this.heldIds);
  }

  /** Waits for a chunk that is still being made ready. */
  async idle(): Promise<void> {
    await this.ahead.catch(() => {});
  }

  /** Gives back what a stopped job did not use. */
  async giveBack(): Promise<void> {
    await Promise.all([release(this.context, this.heldIds), this.worker.giveBack?.()]);
  }

  private get heldIds(): ObjectId[] {
    return this.context.dryRun ? [] : [...this.held.values()].map(({ _id }) => _id);
  }

  /** The next chunk is made ready while the last one's calls are under way. */
  private async *inChunks<Unit>(
    units: Unit[],
    firstChunk: number,
    stop: AbortSignal,
    groupsOf: (chunk: Unit[]) => Promise<Item[][]>,
  ): AsyncGenerator<Task<Item, Outcome>> {
    const prepare = async (chunk: Unit[]): Promise<Task<Item, Outcome>[]> => {
      if (chunk.length === 0) return [];
      await this.writer.backpressure();
      const tasks: Task<Item, Outcome>[] = [];
      for (const plan of await this.worker.plan(await groupsOf(chunk))) {
        if ("run" in plan) tasks.push(plan);
        else this.writer.add(plan);
      }
      return tasks;
    };
    let size = firstChunk;
    let taken = 0;
    let tasks: Task<Item, Outcome>[] = [];
    while (!stop.aborted && (taken < units.length || tasks.length > 0)) {
      const began = performance.now();
      this.ahead = prepare(units.slice(taken, taken + size));
      // Its error is met below, after this chunk.
      this.ahead.catch(() => {});
      taken += size;
      for (const task of tasks) if (!stop.aborted) yield task;
      // The first chunk finds every lane free, so it says nothing about the pace.
      const fits = taken > 2 * firstChunk ? (CHUNK_MS * (tasks.length || size)) / (performance.now() - began) : 0;
      size = Math.max(firstChunk, Math.min(Math.floor(fits), size * MOST_GROWTH, LARGEST_CHUNK));
      tasks = await this.ahead;
    }
  }

  private async take(ids: ObjectId[]): Promise<Item[]> {
    const { context } = this;
    for (const _id of ids) this.held.set(idText(_id), { _id });
    const { records, refused } = context.dryRun
      ? { records: await readRecords(context, ids, freeToTake(context)), refused: undefined }
      : await lease(context, ids, freeToTake(context));
    const found = new Map(records.map((record) => [idText(record._id), record]));
    return ids.flatMap((_id) => {
      const id = idText(_id);
      const record = found.get(id) ?? ({ _id } as Item);
      const isOurs = found.has(id) && (context.dryRun || isLeasedTo(context, record));
      // A person can settle a record between its lease and this read.
      if (isOurs && this.worker.isMember(record)) return [record];
      if (!isOurs) this.held.delete(id);
      this.pass(refused?.has(id) ? { record, status: "refused" } : this.worker.resultOf(record));
      return [];
    });
  }

  private grouped(records: Item[]): Item[][] {
    const groups = new Map<string | Item, Item[]>();
    for (const record of records) {
      const key = this.worker.keyOf?.(record);
      const isBusy =
        key !== undefined && (this.deferred.has(key) || (this.unwrittenByKey.has(key) && !groups.has(key)));
      const into: Map<string | Item, Item[]> = isBusy ? this.deferred : groups;
      const group = into.get(key ?? record) ?? [];
      into.set(key ?? record, group);
      group.push(record);
      if (key === undefined || isBusy) continue;
      this.held.set(idText(record._id), { _id: record._id, key });
      this.unwrittenByKey.set(key, group.length);
    }
    return [...groups.values()];
  }
}
