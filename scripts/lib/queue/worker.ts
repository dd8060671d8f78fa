// What one queue does with its records. Leases, batches, waits and outages are the queue's own work.
import type { ObjectId } from "mongodb";
import type { Queued } from "./context.ts";
import type { Wait } from "./waits.ts";

/** What became of a record. `skipped`: it changed meanwhile, or another job has it. `refused`: MongoDB would not write it. */
export interface Result<Item extends Queued = Queued> {
  record: Item;
  status: string;
  reason?: string;
  /** Counts for the run's report, such as invoices stored. */
  totals?: Record<string, number>;
}

/** A call that says nothing about its record. Whose fault that is shows only beside other calls. */
export interface CallFailure {
  reason: string;
  /** The service itself refused the record, as it may a whole row of them without being down. */
  isRefusal?: boolean;
  /** Replaces the growing wait. */
  waitMs?: number;
  /** The error that ends a run when no call gets further than this. */
  asError(): Error;
}

export interface Attempt<Outcome> {
  outcomes: Outcome[];
  /** Only a working service can say yes, while a broken one may say no to everything. Other answers have neither. */
  answer?: "yes" | "no";
  /** It turned out to make no call, so it says nothing of the service. */
  isUnasked?: boolean;
  /** For the task's records that have no outcome. */
  failure?: CallFailure;
}

/** Work that needs the service. It may be run twice. */
export interface Task<Item, Outcome> {
  records: Item[];
  run(): Promise<Attempt<Outcome>>;
}

export interface Worker<Item extends Queued, Outcome extends Result<Item>> {
  /** Records with one key are planned together, and only after the earlier ones with that key are written. */
  keyOf?(record: Item): string | undefined;
  /** Gives each record an outcome or a task. */
  plan(groups: Item[][]): Promise<(Outcome | Task<Item, Outcome>)[]>;
  outcomeOfWait(record: Item, wait: Wait): Outcome;
  /** Writes the outcomes, and ends their leases. */
  write(outcomes: Outcome[]): Promise<Result<Item>[]>;
  /** Whether a leased record, as it was read, is still in the queue. */
  isMember(record: Item): boolean;
  /** What this run has already made of a record that this job did not write. */
  resultOf(record: Item): Result<Item>;
  /** Returns what `plan` set aside for tasks that never ran. */
  giveBack?(): Promise<void>;
  /** Needed by a worker whose tasks can answer no. */
  noes?: {
    /** Questions whose answer is known to be yes. `turn` rises with each use, so that they can take turns. One that cannot be asked gives nothing. */
    controls(turn: number, count: number): Promise<(() => Promise<boolean | undefined>)[]>;
    /** Undoes the noes that were written for these records since a time. */
    retract(ids: ObjectId[], since: Date, wait: Wait): Promise<void>;
  };
}
