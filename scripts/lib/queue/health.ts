// What the jobs of a run know together about the ministry: whether it answers, and whether the run has stopped.
import type { Collection } from "mongodb";
import { revived } from "../platform/errors.ts";
import type { Desk } from "../records/desk.ts";

const NOTE_EVERY_MS = 1000;

interface Health {
  _id: string;
  answered_at?: Date;
  /** Of the last run that had any. */
  trouble?: { run_id: string; unanswered?: number; stopped?: { name: string; message: string } };
}

export class SharedHealth {
  private readonly collection: Collection<Health>;
  private readonly filter: { _id: string };
  private notedAt = Number.NEGATIVE_INFINITY;

  constructor(private readonly desk: Desk) {
    const { store, queue } = desk;
    this.collection = store.own("health");
    this.filter = { _id: `${store.settings.collection}/${queue.kind}/${queue.name}` };
  }

  /** Ends a batch whose run another batch has stopped, before it makes a call. */
  async throwIfStopped(): Promise<void> {
    const trouble = (await this.collection.findOne(this.filter))?.trouble;
    if (trouble?.run_id !== this.desk.run.id || !trouble.stopped) return;
    throw revived(trouble.stopped);
  }

  async stop({ name, message }: Error): Promise<void> {
    const trouble = { run_id: this.desk.run.id, stopped: { name, message } };
    await this.collection.updateOne(this.filter, { $set: { trouble } }, { upsert: true });
  }

  async noteAnswer(at: Date): Promise<void> {
    if (at.getTime() - this.notedAt < NOTE_EVERY_MS) return;
    this.notedAt = at.getTime();
    const update = { $max: { answered_at: at }, $unset: { "trouble.unanswered": 1 as const } };
    await this.collection.updateOne(this.filter, update, { upsert: true, writeConcern: { w: 1 } });
  }

  async answeredSince(time: Date): Promise<boolean> {
    return (await this.collection.countDocuments({ ...this.filter, answered_at: { $gte: time } })) > 0;
  }

  /** Adds calls that failed with no answer since, and gives the run's total: batches can be too small to tell alone. */
  async addUnanswered(calls: number): Promise<number> {
    const run_id = { $literal: this.desk.run.id };
    const earlier = { $cond: [{ $eq: ["$trouble.run_id", run_id] }, "$trouble", {}] };
    const health = await this.collection.findOneAndUpdate(
      this.filter,
      [
        { $set: { trouble: earlier } },
        { $set: { trouble: { run_id, unanswered: { $add: [{ $ifNull: ["$trouble.unanswered", 0] }, calls] } } } },
      ],
      { upsert: true, returnDocument: "after" },
    );
    return health?.trouble?.unanswered ?? calls;
  }
}
