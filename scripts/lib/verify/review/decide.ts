// A person's decisions, written as any other verdict is.
import type { Document, ObjectId } from "mongodb";
import { inChunks } from "../../mongo/bulk.ts";
import { idText, typedIds } from "../../mongo/ids.ts";
import { actingUser } from "../../platform/acting_user.ts";
import { InputError } from "../../platform/errors.ts";
import { progress } from "../../platform/progress.ts";
import { counted, type Report, report } from "../../platform/report.ts";
import { isLeasedTo, lease, readRecords, release } from "../../queue/leases.ts";
import { type Tallied, Tally, throwIfRefused } from "../../queue/tally.ts";
import { openQueue, PENDING_CARRIERS, PENDING_INVOICES } from "../../records/context.ts";
import { invoiceKeyOf } from "../../records/copies.ts";
import { meaningOf } from "../../records/reasons.ts";
import { KIND_NAMES } from "../../records/record.ts";
import { type Store, workingFields } from "../../records/store.ts";
import { type Outcome, type Written, writeVerdicts } from "../../records/write_verdicts.ts";
import { readFacts } from "../facts.ts";
import { follow, writeAndFollow } from "../judge_again.ts";
import { type InvoiceContext, type LoadCampaigns, withRules } from "../rules.ts";
import { type Decision, verdictOfDecision } from "./decision.ts";

const DECIDED_AT_ONCE = 500;

export interface Review extends Decision {
  ids: string[];
  note?: string;
  dry_run: boolean;
}

export type Reviewed = Pick<Tallied, "counts" | "records"> & { by: string; dry_run: boolean };

export async function decideByHand(store: Store, campaigns: LoadCampaigns, review: Review): Promise<Reviewed> {
  const by = actingUser();
  const reviewer = { by, ...(review.note && { note: review.note }) };
  const { chosen, kinds } = await selection(store, review);
  const contexts = await Promise.all(
    [PENDING_INVOICES, PENDING_CARRIERS]
      .filter(({ kind }) => kinds.includes(kind))
      .map(async (queue) => {
        const context = await withRules(await openQueue(store, queue, { dryRun: review.dry_run }), campaigns);
        return { ...context, projection: workingFields(store, "receipt") };
      }),
  );
  const [tally, show] = [new Tally(), progress("records decided")];
  for (const context of contexts) {
    // A wait is no decision, so pending records are not among those that a run decided.
    const decided = review.ids.length > 0 ? {} : { [store.path.status]: { $nin: context.words.anyOf("pending").$in } };
    const filter = { ...chosen, ...decided, ...store.ofKind(context.queue.kind) };
    const total = tally.done + (review.ids.length || (await store.records.countDocuments(filter)));
    const found = store.records.find(filter, { projection: { _id: 1 }, sort: { _id: 1 } });
    for await (const chunk of inChunks(found, DECIDED_AT_ONCE)) {
      const ids = chunk.map(({ _id }) => _id);
      for (const result of await decideChunk(context, ids, filter, review, reviewer)) tally.add(result);
      show(tally.done, total);
    }
  }
  throwIfRefused([tally.result]);
  const { counts, records } = tally.result;
  if (counts.every(({ status }) => status === "skipped" || status === "needs_review")) {
    const causes = counts.map(
      ({ reason, count }) => `${counted(count, "record")}: ${meaningOf(reason) || "It changed meanwhile"}.`,
    );
    const field = review.ids.length > 0 ? "ids" : review.run_id ? "run_id" : "only_reason";
    throw new InputError(field, `nothing was decided. ${causes.join(" ") || "No decided record matches."}`);
  }
  return { by, dry_run: review.dry_run, counts, records };
}

export function reportOnReview(action: Review["action"], reviewed: Reviewed): Reviewed & Report {
  const { by, counts, records, dry_run } = reviewed;
  const total = counts.reduce((sum, { count }) => sum + count, 0);
  const became = counts.map(({ status, reason, count }) => `${count} ${status}${reason ? ` (${reason})` : ""}`);
  const start = dry_run ? "Dry run, nothing changed. " : "";
  return report(`${start}${by} chose to ${action} ${counted(total, "record")}: ${became.join(", ")}.`, reviewed, [
    {
      title: "Outcome",
      rows: counts.map(({ count, ...row }) => ({ ...row, meaning: meaningOf(row.reason), count })),
      chart: "count",
    },
    { title: "Records", rows: records.slice(0, 50) },
  ]);
}

/** A mistyped id stops the whole decision, before anything is changed. */
async function selection(
  store: Store,
  { ids, run_id, only_reason }: Review,
): Promise<{ chosen: Document; kinds: unknown[] }> {
  const reason = only_reason ? { [store.path.reason]: only_reason } : {};
  if (ids.length > 0 && run_id) throw new InputError("ids", "give either ids or run_id");
  if (ids.length === 0 && !run_id && !only_reason) throw new InputError("ids", "give ids, run_id or only_reason");
  if (ids.length === 0)
    return { chosen: { ...(run_id && { "fantail.run_id": run_id }), ...reason }, kinds: KIND_NAMES };
  const _id = { $in: ids.flatMap(typedIds) };
  const stored = await store.records.find({ _id }, { projection: store.project(["tag"]) }).toArray();
  const found = new Set(stored.filter(store.kindOf).flatMap((record) => [idText(record._id), String(record._id)]));
  const missing = ids.filter((id) => !found.has(id) && !found.has(id.toLowerCase()));
  if (missing.length === 0) return { chosen: { _id, ...reason }, kinds: stored.map(store.kindOf) };
  throw new InputError("ids", `no invoice or carrier has the id ${missing.slice(0, 5).join(", ")}`);
}

async function decideChunk(
  context: InvoiceContext,
  ids: ObjectId[],
  filter: Document,
  decision: Decision,
  reviewer: Outcome["reviewer"],
): Promise<Written[]> {
  // The lease is taken from any run that holds it: a person's decision wins.
  const { records, refused } = context.dryRun
    ? { records: await readRecords(context, ids), refused: new Set() }
    : await lease(context, ids, filter);
  const toApprove = decision.action === "approve" ? records : [];
  const facts = await readFacts(
    context.store,
    toApprove.flatMap((record) => invoiceKeyOf(record) ?? []),
  );
  const outcomes: Outcome[] = [];
  const unchanged: Written[] = [];
  for (const record of records) {
    const verdict = verdictOfDecision(context, record, decision, facts.get(invoiceKeyOf(record) ?? ""));
    if (refused.has(idText(record._id))) unchanged.push({ record, status: "refused" });
    else if (!context.dryRun && !isLeasedTo(context, record)) unchanged.push({ record, status: "skipped" });
    else if (typeof verdict === "string") unchanged.push({ record, status: "skipped", reason: verdict });
    else outcomes.push({ ...verdict, record, reviewer });
  }
  if (!context.dryRun)
    await release(
      context,
      unchanged.map(({ record }) => record._id),
    );
  if (context.queue.kind === "carrier") return [...unchanged, ...(await writeVerdicts(context, outcomes))];
  // The job that wrote such a decision may have died before its copies followed.
  await follow(
    context,
    unchanged.filter(({ reason }) => reason === "already_decided").map(({ record }) => record),
  );
  return [...unchanged, ...(await writeAndFollow(context, outcomes))];
}
