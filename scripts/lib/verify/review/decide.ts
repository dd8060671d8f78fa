// A person's decisions, written as any other verdict is.
import type { ObjectId } from "mongodb";
import { readIdentity } from "../../ministry/typed_invoice.ts";
import { inChunks } from "../../mongo/bulk.ts";
import { idText, typedIds } from "../../mongo/ids.ts";
import { InputError } from "../../platform/errors.ts";
import { progress } from "../../platform/progress.ts";
import { counted, type Report, report } from "../../platform/report.ts";
import { type BatchResult, Tally, throwIfFailed } from "../../queue/tally.ts";
import { type Desk, openDesk } from "../../records/desk.ts";
import { lease, release } from "../../records/leases.ts";
import { meaningOf } from "../../records/reasons.ts";
import { KIND_NAMES, KINDS, type Kind, STATUS_FIELD, type StoredRecord } from "../../records/record.ts";
import type { Store } from "../../records/store.ts";
import type { Verdict } from "../../records/verdict.ts";
import { type Outcome, writeVerdicts } from "../../records/verdicts.ts";
import { writeInvoiceVerdicts } from "../approve.ts";
import { NOT_ASKED_YET } from "../intake/submissions.ts";

/** Windmill's form starts on the first, so that is the one that does least harm. */
export const ACTIONS = ["requeue", "reject", "approve"] as const;
type Action = (typeof ACTIONS)[number];

export interface Review {
  action: Action;
  ids: string[];
  run_id?: string;
  only_reason?: string;
  note?: string;
}

export type Reviewed = Pick<BatchResult, "counts" | "records"> & { by: string };

export async function decideByHand(store: Store, review: Review): Promise<Reviewed & Report> {
  const by = process.env.WM_END_USER_EMAIL || process.env.WM_EMAIL || process.env.WM_USERNAME || "unknown";
  const hand = { by, ...(review.note && { note: review.note }) };
  const chosen = await selection(store, review);
  const desks = await Promise.all(
    KIND_NAMES.map((kind) => openDesk(store, { name: "check", kind, takes: "pending" }, { dryRun: false })),
  );
  const [tally, show] = [new Tally(), progress("records decided")];
  for (const desk of desks) {
    // A wait is no decision, so a run's pending records are not among those that it decided.
    const decided = review.run_id ? { [STATUS_FIELD]: { $nin: desk.words.anyOf("pending").$in } } : {};
    const filter = { ...chosen, ...decided, tag: KINDS[desk.queue.kind].tag };
    const total = tally.done + (await store.records.countDocuments(filter));
    for await (const chunk of inChunks(store.records.find(filter, { projection: { _id: 1 }, sort: { _id: 1 } }), 500)) {
      await decideChunk(
        desk,
        chunk.map(({ _id }) => _id),
        filter,
        review.action,
        hand,
        tally,
      );
      show(tally.done, total);
    }
  }
  if (tally.done === 0) throw new InputError(review.run_id ? "run_id" : "ids", "no decided record matches");
  const { counts, records } = tally.result;
  throwIfFailed([{ ...tally.result, answered: 0 }]);
  const became = counts.map(({ status, reason, count }) => `${count} ${status}${reason ? ` (${reason})` : ""}`);
  return report(
    `${by} chose to ${review.action} ${counted(tally.done, "record")}: ${became.join(", ")}.`,
    { by, counts, records },
    [
      {
        title: "Outcome",
        rows: counts.map(({ count, ...row }) => ({ ...row, meaning: meaningOf(row.reason), count })),
        chart: "count",
      },
      { title: "Records", rows: records.slice(0, 50) },
    ],
  );
}

/** A mistyped id stops the whole decision, before anything is changed. */
async function selection(store: Store, { ids, run_id, only_reason }: Review): Promise<Record<string, unknown>> {
  const reason = only_reason ? { "data.gov.reason": only_reason } : {};
  if (ids.length > 0 === !!run_id) throw new InputError("ids", "give either ids or run_id");
  if (run_id) return { "fantail.run_id": run_id, ...reason };
  const filter = { _id: { $in: ids.flatMap(typedIds) }, tag: { $in: Object.values(KINDS).map(({ tag }) => tag) } };
  const found = new Set((await store.records.distinct("_id", filter)).flatMap((id) => [idText(id), String(id)]));
  const missing = ids.filter((id) => !found.has(id) && !found.has(id.toLowerCase()));
  if (missing.length > 0)
    throw new InputError("ids", `no invoice or carrier has the id ${missing.slice(0, 5).join(", ")}`);
  return { _id: filter._id, ...reason };
}

async function decideChunk(
  desk: Desk,
  ids: ObjectId[],
  filter: Record<string, unknown>,
  action: Action,
  hand: Outcome["hand"],
  tally: Tally,
): Promise<void> {
  const { kind } = desk.queue;
  const outcomes: Outcome[] = [];
  const unchanged: ObjectId[] = [];
  // The lease is taken from any run that holds it: a person's decision wins.
  const { records, refused } = await lease(desk, ids, filter);
  for (const record of records) {
    const verdict = verdictFor(kind, action, record);
    const isDone = action === "approve" && desk.words.meaningOf(record.data?.gov?.status) === KINDS[kind].yes;
    if (refused.has(idText(record._id))) tally.add({ record, status: "refused" });
    else if (verdict && !isDone) outcomes.push({ ...verdict, record, hand });
    else {
      unchanged.push(record._id);
      tally.add(isDone ? { record, status: KINDS[kind].yes } : { record, status: "skipped", reason: "ambiguous" });
    }
  }
  await release(desk, unchanged, desk.owner);
  for (const result of await (kind === "invoice" ? writeInvoiceVerdicts : writeVerdicts)(desk, outcomes))
    tally.add(result);
}

/** Nothing for an invoice whose number or date cannot be read: the duplicate rule could not be kept. */
function verdictFor(kind: Kind, action: Action, record: StoredRecord): Verdict | undefined {
  if (!record.data) return undefined;
  if (action === "requeue") return { status: "pending", gov_status: NOT_ASKED_YET };
  if (action === "reject") return { status: KINDS[kind].no, reason: "rejected_by_hand" };
  return kind === "carrier" || readIdentity(record.data) ? { status: KINDS[kind].yes } : undefined;
}
