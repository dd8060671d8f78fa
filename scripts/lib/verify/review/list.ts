// The records that need a person, each with what is needed to decide it.
import { invoiceKey } from "../../ministry/term.ts";
import { readIdentity } from "../../ministry/typed_invoice.ts";
import { counted, type Report, report } from "../../platform/report.ts";
import { openQueue, PENDING_CARRIERS, PENDING_INVOICES } from "../../records/context.ts";
import { findCopies, isSameInvoice } from "../../records/copies.ts";
import { IN_DOUBT } from "../../records/indexes.ts";
import { meaningOf } from "../../records/reasons.ts";
import { type Store, workingFields } from "../../records/store.ts";
import { readFacts } from "../facts.ts";
import { type ReviewRow, rowOf, shown } from "./row.ts";

const ROWS_DRAWN = 100;

export interface Wanted {
  reason?: string;
  campaign?: string;
  limit: number;
  offset: number;
}

export interface ReviewList {
  /** Of those that match. */
  total: number;
  /** Of all that need a person, whatever `reason` was asked for. */
  by_reason: Record<string, number>;
  records: ReviewRow[];
}

/** Those that have waited longest come first. Approvals whose recheck gave no clear answer are among them. */
export async function listForReview(
  store: Store,
  { reason, campaign, limit, offset }: Wanted,
): Promise<ReviewList & Report> {
  const { path } = store;
  const [invoices, carriers] = await Promise.all([
    openQueue(store, PENDING_INVOICES, { dryRun: true }),
    openQueue(store, PENDING_CARRIERS, { dryRun: true }),
  ]);
  const inReview = [invoices, carriers].map(({ queue, words }) => ({
    ...store.ofKind(queue.kind),
    [path.status]: words.anyOf("needs_review"),
  }));
  // $expr keeps the planner off the status index, which would read every approved record.
  const inDoubt = {
    ...IN_DOUBT,
    $expr: { $in: [`$${path.status}`, { $literal: invoices.words.anyOf("approved").$in }] },
  };
  const isInReview = { $in: [`$${path.status}`, { $literal: inReview.flatMap((each) => each[path.status].$in) }] };
  const [found] = await store.records
    .aggregate<{ reasons: { _id: unknown; count: number }[]; page: { _id: never }[] }>([
      { $match: { $or: [...inReview, inDoubt] } },
      ...(campaign ? [{ $match: { $expr: { $eq: [`$${path.campaign}`, { $literal: campaign }] } } }] : []),
      {
        $project: {
          since: `$${path.updated}`,
          why: { $cond: [isInReview, `$${path.reason}`, "$fantail.recheck.reason"] },
        },
      },
      {
        $facet: {
          reasons: [{ $sortByCount: "$why" }],
          page: [
            { $match: reason ? { why: reason } : {} },
            { $sort: { since: 1, _id: 1 } },
            { $skip: offset },
            { $limit: limit },
          ],
        },
      },
    ])
    .toArray();
  const ids = found?.page.map(({ _id }) => _id) ?? [];
  const projection = { ...workingFields(store, "receipt"), ...store.project(["gov_status"]) };
  const order = new Map(ids.map((id, at) => [String(id), at]));
  const records = await store.records.find({ _id: { $in: ids } }, { projection, batchSize: limit + 1 }).toArray();
  records.sort((a, b) => (order.get(String(a._id)) ?? 0) - (order.get(String(b._id)) ?? 0));
  const keys = records.map((record) => readIdentity(record)).map((invoice) => (invoice ? invoiceKey(invoice) : ""));
  const known = keys.filter(Boolean);
  const [facts, copies] = await Promise.all([
    readFacts(store, known),
    findCopies(
      invoices,
      known.map((key) => key.slice(-10)),
      [],
    ),
  ]);
  const rows = records.map((record, at) => {
    const key = keys[at] ?? "";
    const others = (copies.get(key.slice(-10)) ?? []).filter(
      (copy) => String(copy._id) !== String(record._id) && isSameInvoice(copy, key),
    );
    return rowOf(store.kindOf(record) === "carrier" ? carriers : invoices, record, facts.get(key), others);
  });

  const reasons = (found?.reasons ?? []).map(({ _id, count }) => ({
    reason: shown(_id) || "none",
    meaning: meaningOf(_id),
    count,
  }));
  const all = reasons.reduce((sum, { count }) => sum + count, 0);
  const by_reason = Object.fromEntries(reasons.map((row) => [row.reason, row.count]));
  const total = reason ? (by_reason[reason] ?? 0) : all;
  const need = `${counted(all, "record")} ${all === 1 ? "needs" : "need"} a person`;
  return report(
    reason ? `${total} of ${all} match ${reason}; ${need}.` : `${need}.`,
    { total, by_reason, records: rows },
    [
      { title: "By reason", rows: reasons, chart: "count" },
      { title: "Longest waiting", rows: rows.slice(0, ROWS_DRAWN).map(drawn) },
    ],
  );
}

function drawn(row: ReviewRow): Record<string, string> {
  const { ministry, items, others } = row;
  return {
    id: row.id,
    typed: [row.number, row.date, row.submitter].filter(Boolean).join(" · "),
    why: row.meaning || row.reason,
    "the ministry says": [row.gov_status, ministry.date, ministry.seller, ministry.total].filter(Boolean).join(" · "),
    items: items
      .slice(0, 5)
      .map(({ description }) => description)
      .join(", "),
    "other records": others
      .slice(0, 5)
      .map(({ status, reason, submitter }) => `${reason || status} (${submitter})`)
      .join(", "),
    "what to do": row.next,
  };
}
