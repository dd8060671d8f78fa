// The bodies of the scripts of every queue of invoices or carriers: fetch, one batch, one record, and the report.
import type { ObjectId } from "mongodb";
import * as z from "zod";
import { ministryClients } from "../ministry/clients.ts";
import type { Account } from "../ministry/tw_einvoice.resource.ts";
import { updateGroups } from "../mongo/bulk.ts";
import { idOf } from "../mongo/ids.ts";
import { InputError } from "../platform/errors.ts";
import type { Report } from "../platform/report.ts";
import { workBatch } from "../queue/batch.ts";
import { stateOf, statePath } from "../queue/context.ts";
import { type Fetched, fetchDue, type Selection, type Sizes } from "../queue/fetch.ts";
import { plan, type RunInput } from "../queue/inputs.ts";
import { type Summary, summarize } from "../queue/summary.ts";
import { type BatchResult, throwIfFailed } from "../queue/tally.ts";
import { createdAt } from "../records/age.ts";
import { openQueue, type Queue, type RecordContext } from "../records/context.ts";
import { DEFAULT_STATUS_WORDS, type StoreSettings } from "../records/invoice_store.resource.ts";
import { type PublicStatus, publicStatusOf } from "../records/public_status.ts";
import { meaningOf } from "../records/reasons.ts";
import { KIND_NAMES, KINDS, QUEUE_NAMES, type StoredRecord } from "../records/record.ts";
import { refuseMissingCollection, refuseOtherShape } from "../records/shape.ts";
import { recordById, type Store, withStore } from "../records/store.ts";
import type { Status } from "../records/verdict.ts";
import { Calls } from "./calls.ts";
import { type CheckerFor, recordWorker } from "./worker.ts";

/** Corrections are looked for among the records with the longest waits, so that the search does not grow. */
const SEARCHED_FOR_CORRECTIONS = 1000;
const DID = { check: "Checked", recheck: "Rechecked", sync: "Synced" };

/** What a fetch step hands on to the report. */
export const recordPlan = plan.extend({
  queue: z.object({
    name: z.enum(QUEUE_NAMES),
    kind: z.enum(KIND_NAMES),
    takes: z.enum(Object.keys(DEFAULT_STATUS_WORDS) as Status[]),
  }),
});

export type FetchedRecords = Fetched & { queue: Queue };

/** `counts` are of what the selection decides by itself. They are read when the search is over. */
export type Select = (context: RecordContext) => Promise<Selection<StoredRecord> & Partial<Pick<Fetched, "counts">>>;

interface StoreInput {
  invoice_store: StoreSettings;
  dry_run: boolean;
}

interface CallInput {
  tw_einvoice: Account;
  request_timeout: number;
  /** Someone waits for the answer: ask only if the ministry is healthy and a slot of the rate is free at once. */
  isImpatient?: boolean;
}

export function fetchStep(queue: Queue, input: StoreInput & Sizes, select?: Select): Promise<FetchedRecords> {
  return withStore(input.invoice_store, async (store) => {
    await refuseMissingCollection(store);
    const context = await openQueue(store, queue, { dryRun: input.dry_run });
    const isPending = queue.takes === "pending";
    if (isPending) await Promise.all([refuseOtherShape(store, queue.kind), wakeCorrected(context)]);
    const selection = (await select?.(context)) ?? {};
    const fetched = await fetchDue(context, input, {
      ...selection,
      projection: { ...store.project(["created"]), ...selection.projection },
      ...(isPending && { arrival: { sort: { [store.path.created]: 1 }, timeOf: createdAt } }),
    });
    return { ...fetched, queue, counts: selection.counts?.filter(({ count }) => count > 0) ?? [] };
  });
}

export function batchStep(
  queue: Queue,
  input: StoreInput & CallInput & { concurrency: number; ids: string[]; run?: RunInput },
  checkerFor: CheckerFor,
): Promise<BatchResult> {
  return withStore(input.invoice_store, async (store) => {
    const run = input.run && { ...input.run, started_at: new Date(input.run.started_at) };
    const context = await openQueue(store, queue, { run, dryRun: input.dry_run });
    if (!run && queue.takes === "pending") await refuseOtherShape(store, queue.kind);
    const result = await work(context, input, [...new Set(input.ids)].map(idOf), checkerFor);
    // In a flow, the last step judges the batches together.
    if (!run) throwIfFailed([result]);
    return result;
  });
}

/** Checks one record if it is due, and says where it then stands. */
export async function checkOne(
  store: Store,
  queue: Queue,
  input: CallInput & { id: string; dry_run: boolean },
  checkerFor: CheckerFor,
): Promise<PublicStatus> {
  const record = await recordById(store, input.id);
  if (store.kindOf(record) !== queue.kind) throw new InputError("id", `this record is no ${queue.kind}`);
  const context = await openQueue(store, queue, { dryRun: input.dry_run });
  if (KINDS[queue.kind].values.some((field) => record[field] === undefined)) await refuseOtherShape(store, queue.kind);
  if (record.fantail?.check) await wakeCorrected(context, record._id);
  const result = await work(context, { ...input, concurrency: 1 }, [record._id], checkerFor);
  throwIfFailed([result]);
  const [checked] = result.records;
  if (context.dryRun && checked && checked.status !== "skipped") return publicStatusOf(store, record, checked);
  return publicStatusOf(store, await recordById(store, input.id));
}

export async function reportStep(
  store: Store,
  fetched: z.output<typeof recordPlan>,
  batches: BatchResult[],
): Promise<Summary & Report> {
  const { name, kind, takes } = fetched.queue;
  const order = [KINDS[kind].yes, KINDS[kind].no, "pending", "needs_review"];
  const wording = { did: DID[name], stays: takes, isWaiting: takes === "pending", order, meaningOf };
  return summarize(await openQueue(store, fetched.queue, { dryRun: true }), wording, fetched, batches);
}

function work(
  context: RecordContext,
  input: CallInput & { concurrency: number },
  ids: ObjectId[],
  checkerFor: CheckerFor,
): Promise<BatchResult> {
  const { store } = context;
  const patience = { request_timeout: input.request_timeout, patienceMs: input.isImpatient ? 0 : undefined };
  return workBatch(
    context,
    async (stop) => {
      const calls = new Calls(store, ministryClients(store, input.tw_einvoice, patience, stop));
      return recordWorker(context, calls, await checkerFor(context, calls));
    },
    ids,
    input,
  );
}

/** Ends the waits of records whose values have been corrected since. */
async function wakeCorrected(context: RecordContext, only?: ObjectId): Promise<void> {
  if (context.dryRun) return;
  const { store, queue } = context;
  const dueAt = statePath(context, "due_at");
  const filter = {
    ...(only !== undefined && { _id: { $eq: only } }),
    ...context.members,
    [dueAt]: { $gt: context.run.started_at },
  };
  const projection = store.project(["digest"], [`${queue.name}.values`]);
  const waiting = await store.records
    .find(filter, { projection, sort: { [dueAt]: -1 }, limit: SEARCHED_FOR_CORRECTIONS })
    .toArray();
  const corrected = waiting.filter((record) => !stateOf(context, record)).map((record) => record._id);
  if (corrected.length === 0) return;
  await updateGroups(store.records, [corrected], (ids) => ({
    filter: { _id: { $in: ids } },
    update: { $unset: { [`fantail.${queue.name}`]: 1 } },
  }));
}
