// The report that a run of any queue ends on.

import { counted, type Report, report } from "../platform/report.ts";
import { type QueueContext, type Queued, statePath } from "./context.ts";
import type { Plan } from "./inputs.ts";
import { type BatchResult, type Tallied, Tally } from "./tally.ts";

const ROWS_DRAWN = 20;

interface Waiting {
  reason: string;
  count: number;
  next_at: string | null;
}

export interface Summary extends Tallied {
  run_id: string;
  dry_run: boolean;
  /** Some due records were left: past the run's limit, or to another run, which may have been killed. */
  more: boolean;
  by_status: Record<string, number>;
  by_reason: Record<string, number>;
  waiting: Waiting[];
}

/** How a queue's report speaks. */
export interface Wording {
  /** "Checked", as in "Checked 5 invoices". */
  did: string;
  /** The status of a record that stays in the queue, and whether it then waits or is done with for now. */
  stays: string;
  isWaiting: boolean;
  /** Statuses in the order in which they are listed. */
  order: string[];
  meaningOf(reason: unknown): string;
}

export async function summarize<Item extends Queued>(
  context: QueueContext<Item>,
  wording: Wording,
  plan: Plan,
  batches: BatchResult[],
): Promise<Summary & Report> {
  const { meaningOf, isWaiting } = wording;
  const tally = new Tally();
  for (const batch of batches) tally.addBatch(batch);
  tally.addBatch({ counts: plan.counts, records: [], totals: {} });
  const { counts, records, totals } = tally.result;
  const place = (status: string): number => [...wording.order, "skipped", "refused"].indexOf(status);
  counts.sort((a, b) => place(a.status) - place(b.status));
  const waiting = isWaiting ? await stillWaiting(context) : [];
  const data: Summary = {
    run_id: plan.run.id,
    dry_run: plan.dry_run,
    more: plan.more || plan.held > 0,
    by_status: sumBy(counts, "status"),
    by_reason: sumBy(counts, "reason"),
    counts,
    totals,
    waiting,
    records,
  };
  return report(sentence(context.noun, wording, plan, data, tally.done), data, [
    {
      title: plan.dry_run ? "What the outcomes would be" : "Outcomes",
      rows: counts.map(({ status, reason, count }) => ({ status, reason, meaning: meaningOf(reason), count })),
      chart: "count",
    },
    {
      title: "Still waiting",
      rows: waiting.map(({ reason, count, next_at }) => ({
        reason,
        meaning: meaningOf(reason) || "The next run takes them",
        "next try (Taipei)":
          next_at && new Date(next_at).toLocaleString("sv", { timeZone: "Asia/Taipei" }).slice(0, 16),
        count,
      })),
    },
    {
      title: "Records to look at, with list_for_review or in the console",
      rows: records
        .filter(({ status, reason }) => (isWaiting ? status === "needs_review" : reason))
        .slice(0, ROWS_DRAWN)
        .map((row) => ({ ...row, meaning: meaningOf(row.reason) })),
    },
  ]);
}

function sentence(noun: string, { did, stays, isWaiting }: Wording, plan: Plan, data: Summary, done: number): string {
  const start = plan.dry_run ? "Dry run, nothing changed. " : "";
  const held =
    plan.held > 0 ? ` Another run, perhaps a killed one, holds ${counted(plan.held, noun)} for up to a minute.` : "";
  if (done === 0) return held ? start + held.trim() : `${start}No ${noun} was due.`;
  const amount = (count: number): string => count.toLocaleString("en-US");
  const unsure = isWaiting
    ? 0
    : data.counts.reduce((sum, row) => sum + (row.status === stays && row.reason ? row.count : 0), 0);
  const statuses = Object.entries(data.by_status).map(([status, count]) => {
    if (status !== stays) return `${amount(count)} ${status === "needs_review" ? "for review" : status}`;
    return `${amount(count)} still ${status}${unsure > 0 ? ` (${amount(unsure)} without a clear answer)` : ""}`;
  });
  const totals = Object.entries(data.totals).map(([what, count]) => `${amount(count)} ${what.replaceAll("_", " ")}`);
  const list = [...statuses, ...totals].join(", ");
  return `${start}${did} ${counted(done, noun)}: ${list}${plan.more ? "; more are due than one run takes" : ""}.${held}`;
}

function sumBy(counts: BatchResult["counts"], key: "status" | "reason"): Record<string, number> {
  const sums: Record<string, number> = {};
  for (const row of counts) {
    const name = row[key];
    if (name) sums[name] = (sums[name] ?? 0) + row.count;
  }
  return sums;
}

async function stillWaiting<Item extends Queued>(context: QueueContext<Item>): Promise<Waiting[]> {
  const groups = await context.collection
    .aggregate<{ _id: string | null; count: number; next: Date | null }>([
      { $match: context.members },
      {
        $group: {
          _id: `$${statePath(context, "reason")}`,
          count: { $sum: 1 },
          next: { $min: `$${statePath(context, "due_at")}` },
        },
      },
      { $sort: { count: -1 } },
    ])
    .toArray();
  return groups.map(({ _id, count, next }) => ({ reason: _id ?? "due", count, next_at: next?.toISOString() ?? null }));
}
