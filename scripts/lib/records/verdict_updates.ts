// Turns outcomes into updates. MongoDB plans each guarded update anew, which costs as much as the write, so records
// with the same verdict share one.
import type { Document } from "mongodb";
import { invoiceKey } from "../ministry/term.ts";
import { readIdentity } from "../ministry/typed_invoice.ts";
import { groupAlike } from "../mongo/bulk.ts";
import { stateOf } from "../queue/context.ts";
import type { RecordContext } from "./context.ts";
import { type Field, nested, type Values } from "./fields.ts";
import { sentenceForShopper } from "./reasons.ts";
import { ofEach, QUEUE_NAMES, type RecordState, type StoredRecord } from "./record.ts";
import type { Outcome } from "./write_verdicts.ts";

/** What the records of a group have in common. All else that is written comes from the record itself. */
interface Change
  extends Pick<Outcome, "status" | "reason" | "message" | "gov_status" | "entries" | "bookkeepingOnly" | "reviewer"> {
  corrected?: Values;
  staysInQueue: boolean;
  receipt: "new" | "kept" | "dropped";
  hasEntry: boolean;
  entersHistory: boolean;
}

function changeOf({ queue, words }: RecordContext, outcome: Outcome): Change {
  const { record, status, reason, message, gov_status, entries, bookkeepingOnly, reviewer, corrected } = outcome;
  const isAsBefore =
    words.meaningOf(record.status) === status &&
    record.reason === (reason ?? "") &&
    record.fantail?.entries === entries;
  return {
    status,
    reason,
    message,
    gov_status,
    entries,
    bookkeepingOnly,
    reviewer,
    corrected,
    staysInQueue: status === queue.takes && !reviewer,
    receipt: bookkeepingOnly ? "kept" : outcome.receipt ? "new" : holdsOthersReceipt(record) ? "dropped" : "kept",
    hasEntry: !!outcome.entry,
    entersHistory: !isAsBefore || !!reviewer,
  };
}

/** A receipt outlasts later verdicts, but not a correction that makes the record another invoice. */
function holdsOthersReceipt(record: StoredRecord): boolean {
  if (!record.fantail?.receipt) return false;
  const invoice = readIdentity(record);
  return !invoice || invoiceKey(invoice) !== record.fantail.receipt.invoice;
}

export function groupByChange(context: RecordContext, outcomes: Outcome[]): Outcome[][] {
  return groupAlike(
    outcomes,
    (outcome) => JSON.stringify(changeOf(context, outcome)),
    ({ receipt }) => JSON.stringify(receipt ?? "").length,
  );
}

/**
 * The pipeline that writes a group's verdict. Values go in as `$literal`, so that "$..." in a seller's name stays text.
 * `$mergeObjects` refuses a field that is no object, where a dotted `$set` would overwrite it.
 */
export function updateFor(context: RecordContext, group: Outcome[], now: Date): Document[] {
  const change = changeOf(context, group[0] as Outcome);
  const records = group.map(({ record }) => record);
  const each = (pick: (outcome: Outcome) => unknown): Document => ofEach(records, group.map(pick));
  const state = change.staysInQueue && { [context.queue.name]: each((outcome) => nextState(context, outcome, now)) };
  const dropped = ["lease", ...(change.staysInQueue ? [] : QUEUE_NAMES)];
  const unset = (names: string[]): Document => ({ $unset: names.map((name) => `fantail.${name}`) });
  if (change.bookkeepingOnly)
    return state ? [unset(dropped), { $set: { fantail: merged("$fantail", state) } }] : [unset(["lease"])];

  const own = {
    ...state,
    run_id: { $literal: context.run.id },
    ...(change.receipt === "new" && { receipt: each(({ receipt }) => receipt) }),
    ...(change.hasEntry && { entry: each(({ entry }) => entry) }),
    ...(change.entries !== undefined && { entries: { $literal: change.entries } }),
    ...(change.entersHistory && {
      history: longerHistory(context, change, now),
      callback: merged("$fantail.callback", { due_at: now }),
    }),
  };
  const values = Object.entries({ ...shownValues(context, change), updated: now, ...change.corrected });
  const literals = Object.fromEntries(values.map(([field, $literal]) => [field, { $literal }]));
  const shown = nested(context.store.path, literals, (object, path) => merged(`$${path}`, object));
  return [
    unset([...dropped, "prize", "entry", "entries", ...(change.receipt === "dropped" ? ["receipt"] : [])]),
    { $set: { ...shown, fantail: merged("$fantail", own) } },
  ];
}

function merged(...objects: unknown[]): Document {
  return { $mergeObjects: objects };
}

function shownValues({ words }: RecordContext, { status, reason, message, gov_status }: Change): Values {
  return {
    status: words.wordFor(status),
    reason: reason ?? "",
    message: message ?? sentenceForShopper(reason),
    // Without a new word from the ministry, its last one stays.
    ...(gov_status !== undefined && { gov_status }),
  };
}

function longerHistory({ run, store: { path } }: RecordContext, change: Change, now: Date): Document {
  const { status, reason = "", message, entries, reviewer, corrected } = change;
  const verdict = {
    at: now,
    run_id: run.id,
    status,
    reason,
    ...(message && { message }),
    ...(entries !== undefined && { entries }),
    ...reviewer,
  };
  const replaced = {
    status: `$${path.status}`,
    reason: `$${path.reason}`,
    gov_status: `$${path.gov_status}`,
    error_msg: `$${path.message}`,
    updated_timestamp: `$${path.updated}`,
  };
  const typed = Object.fromEntries(Object.keys(corrected ?? {}).map((field) => [field, `$${path[field as Field]}`]));
  const entry = merged({ $literal: verdict }, { replaced, ...(corrected && { typed }) });
  return { $concatArrays: [{ $ifNull: ["$fantail.history", []] }, [entry]] };
}

function nextState(context: RecordContext, outcome: Outcome, now: Date): RecordState {
  const { failures = 0, doubts = 0, through, periods }: Partial<RecordState> = stateOf(context, outcome.record) ?? {};
  return {
    due_at: outcome.due_at ?? now,
    ...(outcome.reason && { reason: outcome.reason }),
    run_id: context.run.id,
    values: outcome.record.digest,
    failures,
    doubts,
    ...(through && { through }),
    ...(periods && { periods }),
    ...outcome.state,
  };
}
