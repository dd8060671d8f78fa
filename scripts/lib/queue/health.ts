// Where the jobs of a queue keep what they know together about its service. The circuit breaker draws the conclusions.
import type { Collection, ObjectId, UpdateFilter } from "mongodb";
import { DAY_MS } from "../platform/calendar.ts";
import type { QueueContext, Queued, Run } from "./context.ts";

/** A no that has been written, and that no yes has followed. */
export interface WrittenNo {
  /** A hash of what it was about. */
  about: string;
  ids: ObjectId[];
  at: Date;
}

export interface Health {
  _id: string;
  answered_at?: Date;
  yes_at?: Date;
  /** Calls that failed since the last answer, and when the last did. */
  failures?: number;
  failed_at?: Date;
  /** Since when a caller that cannot wait has been waiting for an answer. */
  asking_since?: Date;
  noes?: WrittenNo[];
  /** When a row of noes was last found not to be believed. */
  distrusted_at?: Date;
  /** The noes of such a row that are still to be undone. */
  disbelieved?: WrittenNo[];
  control_turn?: number;
}

/** Each run has its own, so that no other job can erase its stop. */
export interface RunTrouble {
  _id: string;
  at?: Date;
  unanswered?: number;
  stopped?: { name: string; message: string };
}

export class SharedHealth {
  private readonly collection: Collection<Health & RunTrouble>;
  private readonly id: string;
  private readonly runId: string;
  private readonly run: Run;

  constructor({ health, run }: Pick<QueueContext<Queued>, "health" | "run">) {
    this.collection = health.collection as unknown as Collection<Health & RunTrouble>;
    this.id = health.id;
    this.runId = `${health.id}/${run.id}`;
    this.run = run;
  }

  async read(): Promise<{ health: Health; trouble?: RunTrouble }> {
    const found = await this.collection.find({ _id: { $in: [this.id, this.runId] } }).toArray();
    const health = found.find(({ _id }) => _id === this.id) ?? { _id: this.id };
    return { health, trouble: found.find(({ _id }) => _id === this.runId) };
  }

  async update(update: UpdateFilter<Health>): Promise<Health> {
    return this.change(this.id, update as UpdateFilter<Health & RunTrouble>);
  }

  /** Also forgets the trouble of runs that are long over. */
  async updateRun(update: UpdateFilter<RunTrouble>): Promise<RunTrouble> {
    const at = this.run.started_at;
    await this.collection.deleteMany({ at: { $lt: new Date(at.getTime() - 7 * DAY_MS) } });
    return this.change(this.runId, { ...update, $setOnInsert: { at } } as UpdateFilter<Health & RunTrouble>);
  }

  private async change(_id: string, update: UpdateFilter<Health & RunTrouble>): Promise<Health & RunTrouble> {
    const options = { upsert: true, returnDocument: "after" } as const;
    return (await this.collection.findOneAndUpdate({ _id }, update, options)) ?? { _id };
  }
}
