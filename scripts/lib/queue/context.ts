// A queue is the documents of a collection that match a filter. Each keeps its own wait and lease, under `fantail`.
import { randomUUID } from "node:crypto";
import type { Collection, Document, ObjectId } from "mongodb";

export interface Queued {
  /** Usually an ObjectId, but it may be any BSON value. */
  _id: ObjectId;
  fantail?: object;
  /** Of the values that the work is about, if a change to them should end a wait. */
  digest?: string;
}

/** Where a record stands in one queue. */
export interface QueueState {
  due_at: Date;
  reason?: string;
  run_id: string;
  /** The record's digest when this was written. */
  values?: string;
  /** Failures that were the record's own. */
  failures: number;
  /** Failures while nothing else worked either. */
  doubts: number;
}

/** One run of a flow, which all its jobs share. */
export interface Run {
  id: string;
  started_at: Date;
  /** Where this job stands in the flow's loop, for the progress bar. */
  round?: number;
  rounds?: number;
}

/** Everything one job needs to work on a queue. */
export interface QueueContext<Item extends Queued> {
  /** The keys under `fantail` of a record's state and of its lease. Queues that share a lease never work on one record at once. */
  keys: { state: string; lease: string };
  /** What a record is called in logs and reports. */
  noun: string;
  collection: Collection<Item>;
  /** Matches every record of the queue, due or not. */
  members: Document;
  /** What a job reads of a record. It includes the state and the lease. */
  projection: Document;
  /** Where the queue's jobs share what they know of the service, and the id that they do so under. */
  health: { collection: Collection<Document & { _id: string }>; id: string };
  /** MongoDB's time, which every worker shares. */
  now(): Date;
  run: Run;
  /** Names this job on its leases. */
  owner: string;
  dryRun: boolean;
}

/** A run named by the id that Windmill shows for the flow that this job is a step of, or else for the job. */
export function newRun(started_at: Date): Run {
  return { id: process.env.WM_FLOW_JOB_ID || process.env.WM_JOB_ID || randomUUID(), started_at };
}

export function statePath({ keys }: Pick<QueueContext<Queued>, "keys">, field: keyof QueueState): string {
  return `fantail.${keys.state}.${field}`;
}

/** The record's state, unless its values have been corrected since. */
export function stateOf<Item extends Queued>({ keys }: QueueContext<Item>, record: Item): QueueState | undefined {
  const state: QueueState | undefined = Reflect.get(record.fantail ?? {}, keys.state);
  return state?.values === record.digest ? state : undefined;
}
