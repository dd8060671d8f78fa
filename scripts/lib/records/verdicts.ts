// Writes verdicts to records.

import { updateGroups } from "../mongo/bulk.ts";
import { idText } from "../mongo/ids.ts";
import type { Desk } from "./desk.ts";
import { readRecords, release } from "./leases.ts";
import { type HistoryEntry, type Place, type StoredRecord, unchangedSinceRead } from "./record.ts";
import type { Verdict } from "./verdict.ts";
import { groupByChange, updateFor } from "./verdict_updates.ts";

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
  const guard = leased ? { "fantail.lease.owner": desk.owner } : {};
  const now = desk.store.now();
  const { matched, refused } = await updateGroups(desk.store.records, groupByChange(desk, outcomes), (group) => ({
    filter: { ...unchangedSinceRead(group.map(({ record }) => record)), ...guard },
    update: updateFor(desk, group, now),
  }));
  if (matched === outcomes.length) return outcomes;
  const records = outcomes.map(({ record }) => record);
  await release(
    desk,
    records.map(({ _id }) => _id),
    desk.owner,
  );
  return (await readResults(desk, records)).map((result, index) => {
    const outcome = outcomes[index] as Outcome;
    return refused.includes(outcome)
      ? { record: result.record, status: "refused" }
      : { ...result, totals: outcome.totals };
  });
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
