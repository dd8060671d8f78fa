// The report that a run of any queue ends on.

import { counted, type Report, report } from "../platform/report.ts";
import { type Desk, dueField, inQueue } from "../records/desk.ts";
import { meaningOf } from "../records/reasons.ts";
import type { Plan } from "./inputs.ts";
import { type BatchResult, Tally } from "./tally.ts";

const ROWS_DRAWN = 20;

interface Waiting {
  reason: string;
  count: number;
  next_at: string | null;
}

export interface Summary extends Omit<BatchResult, "answered" | "doubt"> {
  run_id: string;
  dry_run: boolean;
  /** Some due records were left: past the run's limit, or to another run, which may have been killed. */
  more: boolean;
  by_status: Record<string, number>;
  by_reason: Record<string, number>;
  waiting: Waiting[];
}

const DID = { check: "Checked", recheck: "Rechecked", sync: "Synced" };

export async function summarize(desk: Desk, plan: Plan, batches: BatchResult[]): Promise<Summary & Report> {
  const tally = new Tally();
  for (const batch of batches) tally.addBatch(batch);
  if (plan.too_young > 0) {
    tally.addBatch({
      counts: [{ status: "pending", reason: "too_young", count: plan.too_young }],
      records: [],
      totals: {},
    });
  }
  const { counts, records, totals } = tally.result;
  const waiting = plan.queue.takes === "pending" ? await stillWaiting(desk) : [];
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
  return report(sentence(plan, data, tally.done), data, [
    {
      title: plan.dry_run ? "What the verdicts would be" : "Verdicts",
      rows: counts.map(({ status, reason, count }) => ({ status, reason, meaning: meaningOf(reason), count })),
      chart: "count",
    },
    {
      title: "Still waiting",
      rows: waiting.map(({ reason, count, next_at }) => ({
        reason,
        meaning: meaningOf(reason) || "The next run takes them",
        "next check (UTC)": next_at?.slice(0, 16).replace("T", " "),
        count,
      })),
    },
    {
      title: "Records to look at",
      rows: records
        .filter(({ status, reason }) => (plan.queue.takes === "pending" ? status === "needs_review" : reason))
        .slice(0, ROWS_DRAWN),
    },
  ]);
}

function sentence(plan: Plan, data: Summary, done: number): string {
  const { name, kind, takes } = plan.queue;
  const start = plan.dry_run ? "Dry run, nothing changed. " : "";
  const held =
    plan.held > 0 ? ` Another run, perhaps a killed one, holds ${counted(plan.held, kind)} for up to a minute.` : "";
  if (done === 0) return held ? start + held.trim() : `${start}No ${kind} was due.`;
  const amount = (count: number): string => count.toLocaleString("en-US");
  const unsure =
    takes === "pending"
      ? 0
      : data.counts.reduce((sum, row) => sum + (row.status === takes && row.reason ? row.count : 0), 0);
  const statuses = Object.entries(data.by_status).map(([status, count]) => {
    if (status !== takes) return `${amount(count)} ${status === "needs_review" ? "for review" : status}`;
    return `${amount(count)} still ${status}${unsure > 0 ? ` (${amount(unsure)} without a clear answer)` : ""}`;
  });
  const totals = Object.entries(data.totals).map(([what, count]) => `${amount(count)} ${what.replaceAll("_", " ")}`);
  const list = [...statuses, ...totals].join(", ");
  return `${start}${DID[name]} ${counted(done, kind)}: ${list}${plan.more ? "; more are due than one run takes" : ""}.${held}`;
}

function sumBy(counts: BatchResult["counts"], key: "status" | "reason"): Record<string, number> {
  const sums: Record<string, number> = {};
  for (const row of counts) {
    const name = row[key];
    if (name) sums[name] = (sums[name] ?? 0) + row.count;
  }
  return sums;
}

async function stillWaiting(desk: Desk): Promise<Waiting[]> {
  const groups = await desk.store.records
    .aggregate<{ _id: string | null; count: number; next: Date | null }>([
      { $match: inQueue(desk) },
      {
        $group: {
          _id: `$fantail.${desk.queue.name}.reason`,
          count: { $sum: 1 },
          next: { $min: `$${dueField(desk.queue)}` },
        },
      },
      { $sort: { count: -1 } },
    ])
    .toArray();
  return groups.map(({ _id, count, next }) => ({ reason: _id ?? "due", count, next_at: next?.toISOString() ?? null }));
}
