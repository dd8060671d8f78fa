// Finds the records of a queue that are due, and deals them into batches. It takes no leases.
import type { ObjectId } from "mongodb";
import { inChunks, updateGroups } from "../mongo/bulk.ts";
import { idText } from "../mongo/ids.ts";
import { counted } from "../platform/report.ts";
import { log } from "../platform/secrets.ts";
import { type Desk, dueField, dueInQueue, freeToTake, inQueue, placeOf } from "../records/desk.ts";
import { isLeased, readRecords } from "../records/leases.ts";
import { DIGEST, type StoredRecord } from "../records/record.ts";
import { type Outcome, writeVerdicts } from "../records/verdicts.ts";
import type { Decision } from "./checker.ts";
import type { Plan } from "./inputs.ts";

/** Keeps the step's result under 1 MB: about 33,000 ObjectIds. */
const MOST_ID_BYTES = 900_000;
const IN_FLIGHT_IN_ALL = 10;
const READ_AT_ONCE = 1000;
/** Corrections are looked for among the records with the longest waits, so that the search does not grow. */
const SEARCHED_FOR_CORRECTIONS = 1000;

export interface FetchOptions {
  limit: number;
  batch_size: number;
  parallelism: number;
  concurrency?: number;
  /** Leaves out records that the queue finished with after this time. */
  doneAfter?: Date;
  /** Says whether a record with this stored invoice date is for this run. */
  takesDate?(date: unknown): boolean;
  /** For a record whose date was not taken: the wait that it starts without a call. If it has none, it is taken. */
  waitOf?(record: StoredRecord): Decision | undefined;
}

export async function fetchDue(desk: Desk, options: FetchOptions): Promise<Plan & { batches: string[][] }> {
  const { store, queue } = desk;
  if (desk.queue.takes === "pending" && !desk.dryRun) await wakeCorrected(desk);
  const done = { [dueField(queue)]: { $gt: options.doneAfter }, [`fantail.${queue.name}.reason`]: { $exists: false } };
  const due = store.records.find(
    { ...dueInQueue(desk), ...(options.doneAfter && { $nor: [done] }) },
    {
      projection: {
        "fantail.lease.until": 1,
        ...(options.takesDate && { "data.invDate": 1 }),
        ...(options.doneAfter && { [dueField(queue)]: 1 }),
      },
      sort: { [dueField(queue)]: 1 },
      allowDiskUse: true,
      batchSize: READ_AT_ONCE,
    },
  );
  const ids = new Set<string>();
  let [bytes, too_young, held] = [0, 0, 0];
  let firstLeft: StoredRecord | undefined;
  for await (const records of inChunks(due, READ_AT_ONCE)) {
    const { taken, waits } = await sift(desk, records, options);
    for (const record of taken) {
      if (isLeased(desk, record)) held += 1;
      else if (ids.size >= options.limit || bytes >= MOST_ID_BYTES) firstLeft ??= record;
      else {
        const id = idText(record._id);
        ids.add(id);
        bytes += JSON.stringify(id).length + 1;
      }
    }
    // Written down, a wait keeps the record out of every later search.
    await writeVerdicts(desk, waits, false);
    too_young += waits.length;
    if (firstLeft) break;
  }
  // Records that were just asked about in vain come last, and must not keep "repeat while there is more" going for ever.
  const triedAt = firstLeft?.fantail?.[queue.name]?.due_at;
  const more = !!firstLeft && !(triedAt && options.doneAfter && triedAt > options.doneAfter);

  const batches = deal([...ids], options);
  const parallelism = Math.max(1, Math.min(options.parallelism, batches.length));
  log(`${counted(ids.size, queue.kind)} due${more ? ", and more beyond this run's limit" : ""}.`);
  return {
    run: { id: desk.run.id, started_at: desk.run.started_at.toISOString() },
    queue,
    dry_run: desk.dryRun,
    due: ids.size,
    too_young,
    held,
    more,
    parallelism,
    concurrency: options.concurrency ?? Math.max(1, Math.floor(IN_FLIGHT_IN_ALL / parallelism)),
    batches,
  };
}

/** Only the records that may have to wait are read further, since reading is most of this step's time. */
async function sift(
  desk: Desk,
  records: StoredRecord[],
  { takesDate, waitOf }: FetchOptions,
): Promise<{ taken: StoredRecord[]; waits: Outcome[] }> {
  const taken: StoredRecord[] = [];
  const others: ObjectId[] = [];
  for (const record of records) {
    if (takesDate?.(record.data?.invDate) ?? true) taken.push(record);
    else others.push(record._id);
  }
  const waits: Outcome[] = [];
  if (!waitOf || others.length === 0) return { taken, waits };
  for (const record of await readRecords(desk, others, freeToTake(desk))) {
    const wait = waitOf(record);
    if (wait) waits.push({ ...wait, record });
    else taken.push(record);
  }
  return { taken, waits };
}

/** Ends the waits of records whose values have been corrected since. */
export async function wakeCorrected(desk: Desk, only?: ObjectId): Promise<void> {
  const field = dueField(desk.queue);
  const filter = {
    ...(only !== undefined && { _id: { $eq: only } }),
    ...inQueue(desk),
    [field]: { $gt: desk.run.started_at },
  };
  const projection = { digest: DIGEST, [`fantail.${desk.queue.name}.values`]: 1 };
  const waiting = await desk.store.records
    .find(filter, { projection, sort: { [field]: -1 }, limit: SEARCHED_FOR_CORRECTIONS })
    .toArray();
  const corrected = waiting.filter((record) => !placeOf(desk, record)).map((record) => record._id);
  if (corrected.length === 0) return;
  await updateGroups(desk.store.records, [corrected], (ids) => ({
    filter: { _id: { $in: ids } },
    update: { $unset: { [`fantail.${desk.queue.name}`]: 1 } },
  }));
}

/**
 * Even batches that fill every round of the loop. The front of the queue takes turns with its back, so that a row of
 * stuck records cannot look like an outage.
 */
export function deal(
  ids: string[],
  { batch_size, parallelism }: Pick<FetchOptions, "batch_size" | "parallelism">,
): string[][] {
  const fewest = Math.ceil(ids.length / batch_size);
  const filled = fewest <= parallelism ? fewest : Math.ceil(fewest / parallelism) * parallelism;
  const mixed = ids.map((_, at) => ids[at % 2 ? ids.length - (at + 1) / 2 : at / 2] as string);
  const count = Math.min(filled, ids.length);
  const edge = (batch: number): number => Math.floor((batch * ids.length) / count);
  return Array.from({ length: count }, (_, batch) => mixed.slice(edge(batch), edge(batch + 1)));
}
