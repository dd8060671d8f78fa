import { randomUUID } from "node:crypto";
import { log } from "../platform/secrets.ts";
import { ensureIndexes } from "./indexes.ts";
import { KINDS, type Kind, type Place, type QueueName, STATUS_FIELD, type StoredRecord } from "./record.ts";
import { readStatusWords, type StatusWords } from "./statuses.ts";
import type { Store } from "./store.ts";
import type { Status } from "./verdict.ts";

/** A queue is the records of one kind that have one status. */
export interface Queue {
  name: QueueName;
  kind: Kind;
  takes: Status;
}

/** One run of a flow, which all its jobs share. */
export interface Run {
  id: string;
  started_at: Date;
}

/** Everything one job needs to work on a queue. */
export interface Desk {
  store: Store;
  queue: Queue;
  words: StatusWords;
  run: Run;
  /** Names this job on its leases. */
  owner: string;
  dryRun: boolean;
}

export async function openDesk(store: Store, queue: Queue, options: { run?: Run; dryRun: boolean }): Promise<Desk> {
  const [indexed, words] = await Promise.all([ensureIndexes(store), readStatusWords(store, queue.kind)]);
  if (!indexed) log("MongoDB would not create fantail's indexes, so this job may be slow.");
  const run = options.run ?? { id: runId(), started_at: store.now() };
  return { store, queue, words, run, owner: randomUUID(), dryRun: options.dryRun };
}

/** The id that Windmill shows for the flow that this job is a step of, or else for the job. */
function runId(): string {
  return process.env.WM_FLOW_JOB_ID || process.env.WM_JOB_ID || randomUUID();
}

/** Matches every record of the queue, due or not. */
export function inQueue({ queue, words }: Desk): Record<string, unknown> {
  return { tag: KINDS[queue.kind].tag, [STATUS_FIELD]: words.anyOf(queue.takes) };
}

export function dueField(queue: Queue): string {
  return `fantail.${queue.name}.due_at`;
}

/** Matches the records that were due when the run began, so that what an overlapping run has done is not done again. */
export function dueInQueue(desk: Desk): Record<string, unknown> {
  return { ...inQueue(desk), [dueField(desk.queue)]: { $not: { $gt: desk.run.started_at } } };
}

export function freeToTake(desk: Desk): Record<string, unknown> {
  return { ...dueInQueue(desk), ...unleased(desk) };
}

export function unleased({ store }: Desk): Record<string, unknown> {
  return { "fantail.lease.until": { $not: { $gt: store.now() } } };
}

/** The record's place in the queue, unless its values have been corrected since. */
export function placeOf({ queue }: Desk, record: StoredRecord): Place | undefined {
  const place = record.fantail?.[queue.name];
  return place && place.values === record.digest ? place : undefined;
}
