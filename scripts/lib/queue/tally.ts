import * as z from "zod";
import { idText } from "../mongo/ids.ts";
import { revived, SetupError } from "../platform/errors.ts";
import type { Result } from "./worker.ts";

/** A step's result stays small however many records it had. */
export const MOST_LISTED = 200;

const listed = z.object({ id: z.string(), status: z.string(), reason: z.string().nullish() });

export const counts = z.array(z.object({ status: z.string(), reason: z.string().nullish(), count: z.number() }));

/** What one batch did. */
export const batchResult = z.object({
  counts,
  /** The first records whose outcome has a reason, then others. */
  records: z.array(listed),
  totals: z.record(z.string(), z.number()),
  /** Calls that the service answered, and whether it said yes to any. */
  answered: z.number(),
  confirmed: z.boolean().default(false),
  /** What the run fails with, unless one of its batches has what this one lacked. */
  doubt: z
    .object({ name: z.string(), message: z.string(), unless: z.enum(["answered", "confirmed"]).default("answered") })
    .optional(),
});

export type BatchResult = z.output<typeof batchResult>;
export type Tallied = Pick<BatchResult, "counts" | "records" | "totals">;
export type Listed = z.output<typeof listed>;

export class Tally {
  done = 0;
  private readonly counts: BatchResult["counts"] = [];
  private readonly notable: Listed[] = [];
  private readonly plain: Listed[] = [];
  private readonly totals: Record<string, number> = {};

  add(result: Result): void {
    const { status } = result;
    const reason = result.reason ?? null;
    this.count(status, reason, 1);
    if (result.totals) this.addTotals(result.totals);
    const list = this.listFor(status, reason);
    if (list.length < MOST_LISTED) list.push({ id: idText(result.record._id), status, reason });
  }

  addBatch(batch: Tallied): void {
    for (const { status, reason, count } of batch.counts) this.count(status, reason ?? null, count);
    this.addTotals(batch.totals);
    for (const record of batch.records) this.listFor(record.status, record.reason).push(record);
  }

  get result(): Tallied {
    return {
      counts: this.counts.toSorted((a, b) => a.status.localeCompare(b.status) || b.count - a.count),
      records: [...this.notable, ...this.plain].slice(0, MOST_LISTED),
      totals: this.totals,
    };
  }

  private listFor(status: string, reason: string | null | undefined): Listed[] {
    return reason || status === "refused" ? this.notable : this.plain;
  }

  private count(status: string, reason: string | null, count: number): void {
    const row = this.counts.find((each) => each.status === status && each.reason === reason);
    if (row) row.count += count;
    else this.counts.push({ status, reason, count });
    this.done += count;
  }

  private addTotals(totals: Record<string, number>): void {
    for (const [name, count] of Object.entries(totals)) this.totals[name] = (this.totals[name] ?? 0) + count;
  }
}

/** A run in which calls failed and none worked, or whose writes MongoDB refused, is not a green one. */
export function throwIfFailed(batches: BatchResult[]): void {
  for (const { doubt } of batches) if (doubt && !batches.some((batch) => batch[doubt.unless])) throw revived(doubt);
  throwIfRefused(batches);
}

export function throwIfRefused(batches: Tallied[]): void {
  const refused = batches.flatMap((batch) => batch.records).filter((record) => record.status === "refused");
  if (batches.some((batch) => batch.counts.some(({ status }) => status === "refused"))) {
    throw refusedRecords(refused.map(({ id }) => id));
  }
}

export function refusedRecords(ids: string[]): SetupError {
  return new SetupError(
    `MongoDB refused to change some records (${ids.slice(0, 5).join(", ")}); all others are written. ` +
      "Check the collection's validator, and the size of those records.",
  );
}
