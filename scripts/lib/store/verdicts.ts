// Writes verdicts to records.
import type { AnyBulkWriteOperation, Filter } from "mongodb";
import { sentenceForShopper } from "../einvoice/reasons.ts";
import type { Verdict } from "../einvoice/verdict.ts";
import { refusalsIn } from "./bulk.ts";
import { type Desk, placeOf } from "./desk.ts";
import { idText } from "./ids.ts";
import { readRecords, release } from "./leases.ts";
import { asRead, digestOfValues, type HistoryEntry, type Place, QUEUE_NAMES, type StoredRecord } from "./record.ts";

export interface Outcome extends Verdict {
  record: StoredRecord;
  /** Only the record's place in the queue changes: nothing that the shopper or the team's own code reads. */
  quiet?: boolean;
  /** What changes in the record's place, if it stays in the queue. */
  place?: Partial<Pick<Place, "failures" | "doubts" | "through">>;
  /** Set when a person decided. */
  hand?: Pick<HistoryEntry, "by" | "note">;
  /** Counts for the run's report, such as invoices stored. */
  totals?: Record<string, number>;
}

/** What became of a record in this run. */
export type Result = Pick<Outcome, "record" | "status" | "reason" | "totals"> | Unwritten;

export interface Unwritten {
  record: StoredRecord;
  /** Skipped: it changed meanwhile, or another job has it. Refused: MongoDB would not take the write. */
  status: "skipped" | "refused";
  reason?: Verdict["reason"];
}

/** Each verdict is written only if the record is still as it was read and, unless `leased` is false, still ours. */
export async function writeVerdicts(desk: Desk, outcomes: Outcome[], leased: boolean = true): Promise<Result[]> {
  if (desk.dryRun || outcomes.length === 0) return outcomes;
  const now = desk.store.now();
  const guard = leased ? { "fantail.lease.owner": desk.owner } : {};
  const refused = new Set<number>();
  try {
    const writes = outcomes.map((outcome) => writeFor(desk, outcome, guard, now));
    const { matchedCount } = await desk.store.records.bulkWrite(writes, { ordered: false });
    if (matchedCount === outcomes.length) return outcomes;
  } catch (error) {
    for (const { index } of refusalsIn(error)) refused.add(index);
  }
  const records = outcomes.map(({ record }) => record);
  await release(
    desk,
    records.map(({ _id }) => _id),
    desk.owner,
  );
  return (await readResults(desk, records)).map((result, index) =>
    refused.has(index) ? { record: result.record, status: "refused" } : { ...result, totals: outcomes[index]?.totals },
  );
}

export async function readResults(desk: Desk, records: StoredRecord[]): Promise<Result[]> {
  if (records.length === 0) return [];
  const ids = records.map(({ _id }) => _id);
  const stored = new Map((await readRecords(desk, ids)).map((record) => [idText(record._id), record]));
  return records.map((record) => {
    const found = stored.get(idText(record._id));
    return found ? resultInRun(desk, found) : { record, status: "skipped" };
  });
}

/** What this run has already made of a record: in a step that was then retried, or through one of its copies. */
export function resultInRun(desk: Desk, record: StoredRecord): Result {
  const status = desk.words.meaningOf(record.data?.gov?.status);
  const place = record.fantail?.[desk.queue.name];
  if (status === desk.queue.takes && place?.run_id === desk.run.id) {
    return { record, status, reason: place.reason };
  }
  if (!status || record.fantail?.run_id !== desk.run.id) return { record, status: "skipped" };
  return { record, status, reason: (record.data.gov?.reason || undefined) as Verdict["reason"] };
}

function writeFor(
  desk: Desk,
  outcome: Outcome,
  guard: Filter<StoredRecord>,
  now: Date,
): AnyBulkWriteOperation<StoredRecord> {
  const { record } = outcome;
  const $set: Record<string, unknown> = {};
  const $unset: Record<string, 1> = { "fantail.lease": 1 };
  const update: Record<string, unknown> = { $set, $unset };
  const before = record.data.gov ?? {};
  const keepsStatus = desk.words.meaningOf(before.status) === outcome.status;

  if (outcome.status === desk.queue.takes && !outcome.hand) {
    $set[`fantail.${desk.queue.name}`] = nextPlace(desk, outcome, now);
  } else {
    for (const name of QUEUE_NAMES) if (record.fantail?.[name]) $unset[`fantail.${name}`] = 1;
  }

  if (!outcome.quiet) {
    const reason = outcome.reason ?? "";
    $set["data.gov.status"] = desk.words.wordFor(outcome.status);
    $set["data.gov.reason"] = reason;
    $set["data.gov.error_msg"] = sentenceForShopper(reason);
    // Without a word from the ministry, a wait or a person's decision leaves its last one.
    const keepsWord = !outcome.gov_status && (outcome.status === "pending" || outcome.hand);
    if (!keepsWord) $set["data.gov.gov_status"] = outcome.gov_status ?? "";
    $set.updated_timestamp = now;
    $set["fantail.run_id"] = desk.run.id;
    if (outcome.receipt && outcome.status === "approved") $set["fantail.receipt"] = outcome.receipt;
    else if (record.fantail?.run_id) $unset["fantail.receipt"] = 1;
    $unset["fantail.prize"] = 1;
    if (!keepsStatus || before.reason !== reason || outcome.hand) {
      const replaced = { ...before, updated_timestamp: record.updated_timestamp };
      const entry: HistoryEntry = {
        at: now,
        run_id: desk.run.id,
        status: outcome.status,
        reason,
        ...outcome.hand,
        replaced,
      };
      update.$push = { "fantail.history": entry };
    }
  }
  return { updateOne: { filter: { ...asRead(desk.queue.kind, record), ...guard }, update, hint: "_id_" } };
}

function nextPlace(desk: Desk, outcome: Outcome, now: Date): Place {
  const { failures = 0, doubts = 0, through } = placeOf(desk, outcome.record) ?? {};
  return {
    due_at: outcome.due_at ?? now,
    ...(outcome.reason && { reason: outcome.reason }),
    run_id: desk.run.id,
    values: digestOfValues(desk.queue.kind, outcome.record),
    failures,
    doubts,
    ...(through && { through }),
    ...outcome.place,
  };
}
