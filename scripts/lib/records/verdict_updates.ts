// Turns outcomes into updates. MongoDB plans each guarded update anew, which costs as much as the write, so records
// with the same verdict share one.
import type { Document } from "mongodb";
import { invoiceKey } from "../ministry/term.ts";
import { readIdentity } from "../ministry/typed_invoice.ts";
import { groupAlike } from "../mongo/bulk.ts";
import { type Desk, placeOf } from "./desk.ts";
import { sentenceForShopper } from "./reasons.ts";
import { GOV_FIELDS, ofEach, type Place, QUEUE_NAMES, type StoredRecord } from "./record.ts";
import type { Outcome } from "./verdicts.ts";

/** What the records of a group have in common. All else that is written comes from the record itself. */
interface Change extends Pick<Outcome, "status" | "reason" | "gov_status" | "quiet" | "hand"> {
  staysInQueue: boolean;
  receipt: "new" | "kept" | "dropped";
  entersHistory: boolean;
}

function changeOf(desk: Desk, { record, status, reason, gov_status, quiet, hand, receipt }: Outcome): Change {
  const before = record.data.gov ?? {};
  return {
    status,
    reason,
    gov_status,
    quiet,
    hand,
    staysInQueue: status === desk.queue.takes && !hand,
    receipt: quiet ? "kept" : receipt ? "new" : holdsOthersReceipt(record) ? "dropped" : "kept",
    entersHistory: desk.words.meaningOf(before.status) !== status || before.reason !== (reason ?? "") || !!hand,
  };
}

/** A receipt outlasts later verdicts, but not a correction that makes the record another invoice. */
function holdsOthersReceipt({ data, fantail }: StoredRecord): boolean {
  if (!fantail?.receipt) return false;
  const invoice = readIdentity(data);
  return !invoice || invoiceKey(invoice) !== fantail.receipt.invoice;
}

export function groupByChange(desk: Desk, outcomes: Outcome[]): Outcome[][] {
  return groupAlike(
    outcomes,
    (outcome) => JSON.stringify(changeOf(desk, outcome)),
    ({ receipt }) => JSON.stringify(receipt ?? "").length,
  );
}

/**
 * The pipeline that writes a group's verdict. Values go in as `$literal`, so that "$..." in a seller's name stays text.
 * `$mergeObjects` refuses a field that is no object, where a dotted `$set` would overwrite it.
 */
export function updateFor(desk: Desk, group: Outcome[], now: Date): Document[] {
  const change = changeOf(desk, group[0] as Outcome);
  const records = group.map(({ record }) => record);
  const each = (pick: (outcome: Outcome) => unknown): Document => ofEach(records, group.map(pick));
  const dropped = [
    "lease",
    ...(change.staysInQueue ? [] : QUEUE_NAMES),
    ...(change.quiet ? [] : ["prize"]),
    ...(change.receipt === "dropped" ? ["receipt"] : []),
  ];
  const own = {
    ...(change.staysInQueue && { [desk.queue.name]: each((outcome) => nextPlace(desk, outcome, now)) }),
    ...(!change.quiet && { run_id: { $literal: desk.run.id } }),
    ...(change.receipt === "new" && { receipt: each(({ receipt }) => receipt) }),
    ...(!change.quiet && change.entersHistory && { history: longerHistory(desk, change, now) }),
  };
  const shown = { data: merged("$data", { gov: merged("$data.gov", { $literal: govOf(desk, change) }) }) };
  return [
    { $unset: dropped.map((field) => `fantail.${field}`) },
    { $set: { ...(!change.quiet && { ...shown, updated_timestamp: now }), fantail: merged("$fantail", own) } },
  ];
}

function merged(...objects: unknown[]): Document {
  return { $mergeObjects: objects };
}

function govOf(desk: Desk, { status, reason, gov_status, hand }: Change): Document {
  // Without a word from the ministry, a wait or a person's decision leaves its last one.
  const keepsWord = !gov_status && (status === "pending" || hand);
  return {
    status: desk.words.wordFor(status),
    reason: reason ?? "",
    error_msg: sentenceForShopper(reason ?? ""),
    ...(!keepsWord && { gov_status: gov_status ?? "" }),
  };
}

function longerHistory(desk: Desk, { status, reason, hand }: Change, now: Date): Document {
  const verdict = { at: now, run_id: desk.run.id, status, reason: reason ?? "", ...hand };
  const replaced = {
    ...Object.fromEntries(GOV_FIELDS.map((field) => [field, `$data.gov.${field}`])),
    updated_timestamp: "$updated_timestamp",
  };
  return { $concatArrays: [{ $ifNull: ["$fantail.history", []] }, [merged({ $literal: verdict }, { replaced })]] };
}

function nextPlace(desk: Desk, outcome: Outcome, now: Date): Place {
  const { failures = 0, doubts = 0, through } = placeOf(desk, outcome.record) ?? {};
  return {
    due_at: outcome.due_at ?? now,
    ...(outcome.reason && { reason: outcome.reason }),
    run_id: desk.run.id,
    values: outcome.record.digest,
    failures,
    doubts,
    ...(through && { through }),
    ...outcome.place,
  };
}
