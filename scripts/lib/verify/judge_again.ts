// Verdicts follow changes: records are judged again from stored facts of any age, with no call. People's decisions stand.
import type { Document, ObjectId } from "mongodb";
import { invoiceKey } from "../ministry/term.ts";
import { readIdentity } from "../ministry/typed_invoice.ts";
import { storedText } from "../ministry/typed_text.ts";
import { inChunks } from "../mongo/bulk.ts";
import { idText } from "../mongo/ids.ts";
import { progress } from "../platform/progress.ts";
import { isLeasedTo, lease, release } from "../queue/leases.ts";
import { type Tallied, Tally } from "../queue/tally.ts";
import { invoiceKeyOf, recordsOfInvoices, withCopies } from "../records/copies.ts";
import { isChangedByStaff, isDecidedByPerson, reopeningOf } from "../records/history.ts";
import { type StoredRecord, unchangedSinceRead } from "../records/record.ts";
import { workingFields } from "../records/store.ts";
import type { Verdict } from "../records/verdict.ts";
import type { Written } from "../records/write_verdicts.ts";
import { writeInvoiceVerdicts } from "./approve.ts";
import { holdsInvoice, type InvoiceOutcome } from "./duplicates.ts";
import { type Facts, newestHeader, type Question, readFacts } from "./facts.ts";
import { judge, lenientTerms, screen, underRules, verdictOfHeader } from "./judge.ts";
import type { InvoiceContext } from "./rules.ts";

const READ_AT_ONCE = 1000;
const LEASED_AT_ONCE = 125;

/** Verdicts that came from the invoice's other records. */
const BY_RIVALS = ["duplicate", "contested", "older_copy_waits", "possible_duplicate"];
/** Verdicts that came from a period or a campaign's rules. */
const BY_RULES = [
  ...["out_of_period", "registered_late", "wrong_seller", "no_matching_items", "below_minimum", "over_limit"],
  ...["other_currency", "unreadable_amount", "no_person", "unknown_campaign", "carriers_excluded"],
];

/** Judges the matching invoices by today's rules, and counts those whose verdict changed. */
export async function judgeAgain(context: InvoiceContext, filter: Document): Promise<Tallied> {
  const { store } = context;
  const matching = { $and: [store.ofKind("invoice"), filter] };
  const projection = workingFields(store, "receipt");
  const [tally, show] = [new Tally(), progress("records judged again")];
  const total = await store.records.countDocuments(matching);
  if (total === 0) return tally.result;
  const judgeRecords = judgeInChunks(context);
  let read = 0;
  for await (const records of inChunks(
    store.records.find(matching, { projection, batchSize: READ_AT_ONCE }),
    READ_AT_ONCE,
  )) {
    for (const result of await judgeRecords(records)) tally.add(result);
    read += records.length;
    show(read, total);
  }
  return tally.result;
}

/** Gives a function that judges records, read with their receipts, and says what became of those that had to change. */
export function judgeInChunks(context: InvoiceContext): (records: StoredRecord[]) => Promise<Written[]> {
  // A dry run writes nothing, so it must remember the copies that it has judged ahead of their turn.
  const judgedEarly = new Set<string>();
  return async (chunk) => {
    const records = judgedEarly.size > 0 ? chunk.filter(({ _id }) => !judgedEarly.has(idText(_id))) : chunk;
    const outcomes = await outcomesOf(context, records, false);
    // Copies of one invoice become valid together, so that the oldest gets it wherever it is stored.
    const entering = outcomes.filter(({ record, status }) => status === "approved" && !holdsInvoice(context, record));
    const known = new Set(entering.length > 0 ? records.map(({ _id }) => idText(_id)) : []);
    const copies = (
      await recordsOfInvoices(
        context,
        entering.map(({ record }) => record),
      )
    ).filter(
      (copy) => BY_RULES.includes(String(copy.reason)) && !holdsInvoice(context, copy) && !known.has(idText(copy._id)),
    );
    const rivals = (await outcomesOf(context, copies, false)).filter(({ status }) => status === "approved");
    if (context.dryRun) for (const { record } of rivals) judgedEarly.add(idText(record._id));
    return writeUnleased(context, [...outcomes, ...rivals], writeAndFollow);
  };
}

/** Writes verdicts, and then judges the other records of each invoice that was freed, decided by hand or found void. */
export async function writeAndFollow(context: InvoiceContext, outcomes: InvoiceOutcome[]): Promise<Written[]> {
  const results = await writeInvoiceVerdicts(context, outcomes);
  const causes = outcomes.filter(({ record, status, reason, reviewer, learned, bookkeepingOnly }) => {
    const freesInvoice = status !== "approved" && (holdsInvoice(context, record) || record.reason === "contested");
    const settlesReopened = status !== "pending" && isReopened(context, record);
    return !bookkeepingOnly && (reviewer || freesInvoice || settlesReopened || (learned && reason === "voided"));
  });
  await follow(
    context,
    causes.map(({ record }) => record),
  );
  return results;
}

export async function follow(context: InvoiceContext, causes: StoredRecord[]): Promise<void> {
  if (context.dryRun) return;
  const records = await recordsOfInvoices(context, await withCopies(context, causes));
  // A reopened record keeps its place until the ministry has been asked. Its copies follow that verdict.
  const undecided = new Set(records.filter((record) => isReopened(context, record)).map(invoiceKeyOf));
  const ours = new Set(causes.map(({ _id }) => idText(_id)));
  const copies = records.filter((record) => !ours.has(idText(record._id)) && !undecided.has(invoiceKeyOf(record)));
  await writeUnleased(context, await outcomesOf(context, copies, true), writeInvoiceVerdicts);
}

function isReopened({ words }: InvoiceContext, record: StoredRecord): boolean {
  return !!reopeningOf(record) && words.meaningOf(record.status) === "pending";
}

/** The outcomes that may differ from what is stored. `rivalsChanged` also tries the duplicate rule again. */
async function outcomesOf(
  context: InvoiceContext,
  records: StoredRecord[],
  rivalsChanged: boolean,
): Promise<InvoiceOutcome[]> {
  const { words, rulesOf } = context;
  const now = context.now();
  const unasked: Verdict = { status: "pending", due_at: context.run.started_at };
  const outcomes: InvoiceOutcome[] = [];
  const open: { record: StoredRecord; question: Question }[] = [];
  const add = (record: StoredRecord, verdict: Verdict, facts?: Facts): void => {
    const isValidAsBefore = verdict.status === "approved" && BY_RIVALS.includes(String(record.reason));
    if (isValidAsBefore ? !rivalsChanged : isAsStored(context, record, verdict)) return;
    const keepsReceipt = verdict.receipt === record.fantail?.receipt;
    outcomes.push({ ...verdict, ...(keepsReceipt && { receipt: undefined }), record, facts });
  };
  for (const record of records) {
    const status = words.meaningOf(record.status);
    const holds = holdsInvoice(context, record);
    const identity = rivalsChanged && holds && readIdentity(record);
    if (identity) open.push({ record, question: identity });
    if (identity || record.fantail?.erased) continue;
    if (isDecidedByPerson(words, record)) {
      if (holds && !record.fantail?.entry) outcomes.push(...grantedLate(context, record));
      continue;
    }
    const isDerived = holds || [...BY_RIVALS, ...BY_RULES].includes(String(record.reason));
    if (status === "pending" ? !record.fantail?.carrier : !status || !isDerived) continue;
    const rules = rulesOf(record);
    // An older system's approval is its own, unless a campaign needs to know what was bought.
    if (holds && !record.fantail?.history && !rules.judge) continue;
    const question = screen(record, rules, now);
    const receipt = record.fantail?.receipt;
    if ("status" in question) {
      if (BY_RULES.includes(question.reason ?? "") || !holds) add(record, question);
      continue;
    }
    const isOwn = receipt?.invoice === invoiceKey(question);
    const byReceipt = isOwn && underRules(record, question.day, { status: "approved", receipt }, rules);
    // Only a record that may gain its invoice needs the facts, which may know of a void.
    if (byReceipt && (holds || byReceipt.status === "rejected")) add(record, byReceipt);
    else if (!holds || rules.judge) open.push({ record, question });
  }
  const known = await readFacts(
    context.store,
    open.map(({ question }) => invoiceKey(question)),
  );
  for (const { record, question } of open) {
    const facts = known.get(invoiceKey(question));
    if (rivalsChanged && holdsInvoice(context, record)) {
      // Nothing but a void takes an approval away, whoever gave it.
      const header = newestHeader(facts);
      const verdict = header && verdictOfHeader(question, header);
      if (verdict?.reason === "voided") add(record, verdict);
    } else add(record, judge(record, question, facts, rulesOf(record), lenientTerms(now)) ?? unasked, facts);
  }
  return outcomes;
}

/** A reviewer's approval from before its campaign was saved gets its entries now. */
function grantedLate({ words, rulesOf }: InvoiceContext, record: StoredRecord): InvoiceOutcome[] {
  const [{ grant }, invoice] = [rulesOf(record), readIdentity(record)];
  const { history, receipt } = record.fantail ?? {};
  if (!grant || !invoice || isChangedByStaff(words, record)) return [];
  const granted = grant(record, invoice.day, receipt && { ...receipt, day: invoice.day });
  const reviewer = { by: history?.at(-1)?.by, note: "The campaign was saved after this approval." };
  return [{ ...granted, status: "approved", record, reviewer }];
}

function isAsStored({ words }: InvoiceContext, record: StoredRecord, verdict: Verdict): boolean {
  const { entry } = record.fantail ?? {};
  // Caps are applied as a verdict is written, so what was earned is compared, and not what the caps left.
  if (entry && verdict.entry) return JSON.stringify(entry) === JSON.stringify(verdict.entry);
  const isSameSentence = !verdict.message || verdict.message === record.message;
  const isSameVerdict =
    words.meaningOf(record.status) === verdict.status && (record.reason || undefined) === verdict.reason;
  return isSameVerdict && isSameSentence && !entry === !verdict.entry;
}

/** Takes the leases first, from any job that holds them. */
async function writeUnleased(
  context: InvoiceContext,
  outcomes: InvoiceOutcome[],
  write: typeof writeInvoiceVerdicts,
): Promise<Written[]> {
  if (context.dryRun || outcomes.length === 0) return write(context, outcomes);
  const [leased, refused] = [new Set<string>(), new Set<string>()];
  const brief = { ...context, projection: context.store.project(["reason"], ["lease", "run_id"]) };
  for (let at = 0; at < outcomes.length; at += LEASED_AT_ONCE) {
    const records = outcomes.slice(at, at + LEASED_AT_ONCE).map(({ record }) => record);
    const read = new Map(records.map((record) => [idText(record._id), record]));
    const taken = await lease(
      brief,
      records.map(({ _id }) => _id),
      unchangedSinceRead(context.store.path, records),
    );
    for (const id of taken.refused) refused.add(id);
    const decidedSince: ObjectId[] = [];
    for (const record of taken.records.filter((each) => isLeasedTo(context, each))) {
      const before = read.get(idText(record._id));
      // One rejection can take the place of another, which the status does not show.
      const isSame =
        record.fantail?.run_id === before?.fantail?.run_id && storedText(record.reason) === storedText(before?.reason);
      if (isSame) leased.add(idText(record._id));
      else decidedSince.push(record._id);
    }
    await release(context, decidedSince);
  }
  const isOurs = ({ record }: InvoiceOutcome): boolean => leased.has(idText(record._id));
  const unwritten = outcomes
    .filter((each) => !isOurs(each))
    .map(({ record }) => ({ record, status: refused.has(idText(record._id)) ? "refused" : "skipped" }));
  return [...(await write(context, outcomes.filter(isOurs))), ...unwritten];
}
