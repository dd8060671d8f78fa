// The duplicate rule, as a pure function: of an invoice's valid records the oldest is approved, once in each campaign.
import { readInvoice, valuesOf } from "../ministry/typed_invoice.ts";
import { byAge, isOrderUnclear } from "../records/age.ts";
import { isSameInvoice } from "../records/copies.ts";
import { isRejectedByPerson, reopeningOf } from "../records/history.ts";
import { personOf } from "../records/person.ts";
import type { Reason } from "../records/reasons.ts";
import type { StoredRecord } from "../records/record.ts";
import type { Outcome } from "../records/write_verdicts.ts";
import type { Facts } from "./facts.ts";
import { Guesses } from "./guesses.ts";
import { judge, lenientTerms, screen } from "./judge.ts";
import type { InvoiceContext } from "./rules.ts";

export interface InvoiceOutcome extends Outcome {
  /** What the verdict was derived from, by which the invoice's other records can be judged too. */
  facts?: Facts;
  /** The part of that which is new, and not stored yet. */
  learned?: Facts;
}

export interface Ruling {
  decided: InvoiceOutcome[];
  /** The record to approve. It may be an older one that this job was not checking. */
  winner?: InvoiceOutcome;
  /** They wait, so that none is called a duplicate of an approval that was not written. */
  later: InvoiceOutcome[];
}

/** A record that is over a person's cap keeps its invoice, since it gets the entries back when room is freed. */
export function holdsInvoice({ words }: Pick<InvoiceContext, "words">, record: StoredRecord): boolean {
  const status = words.meaningOf(record.status);
  return status === "approved" || (status === "rejected" && record.reason === "over_limit");
}

/** `valid` are this job's, oldest first. `copies` are all other records with the invoice's number. */
export function rule(context: InvoiceContext, key: string, valid: InvoiceOutcome[], copies: StoredRecord[]): Ruling {
  if (valid.length === 1 && copies.length === 0) return { decided: [], winner: valid[0], later: [] };
  const rivals = copies.filter((copy) => isSameInvoice(copy, key) === true);
  const isInDoubt = copies.some((copy) => holdsInvoice(context, copy) && isSameInvoice(copy, key) === "unclear");
  const decided: InvoiceOutcome[] = [];
  for (const [index, outcome] of valid.entries()) {
    const rest = valid.slice(index + 1);
    const ruled = objection(context, outcome, rivals, isInDoubt) ?? oldest(context, outcome, rivals, rest);
    if (typeof ruled !== "string")
      return { decided, winner: ruled, later: ruled === outcome ? rest : [outcome, ...rest] };
    const status = ruled === "duplicate" || ruled === "rejected_by_hand" ? "rejected" : "needs_review";
    decided.push({ ...outcome, status, reason: ruled, message: undefined, entry: undefined, entries: undefined });
    if (status === "needs_review") rivals.push(asIfWritten(context, { ...outcome, status, reason: ruled }));
  }
  return { decided, later: [] };
}

export function asIfWritten({ words }: InvoiceContext, { record, status, reason }: Outcome): StoredRecord {
  return { ...record, status: words.wordFor(status), reason, fantail: { ...record.fantail, history: [] } };
}

/** What speaks against a valid record, whatever its age. A reviewer overrules all but a duplicate. */
function objection(
  context: InvoiceContext,
  { record, reviewer }: InvoiceOutcome,
  rivals: StoredRecord[],
  isInDoubt: boolean,
): Reason | undefined {
  const { words, rulesOf } = context;
  const isSameCampaign = (rival: StoredRecord): boolean => rulesOf(rival).name === rulesOf(record).name;
  const holders = rivals.filter((rival) => holdsInvoice(context, rival));
  if (holders.some(isSameCampaign)) return "duplicate";
  if (reviewer) return undefined;
  const refused = rivals.filter((rival) => isRejectedByPerson(words, rival));
  const isBroughtBack = refused.some((rival) => isSameCampaign(rival) && isSamePerson(rival, record));
  if (isBroughtBack && !reopeningOf(record)?.byReviewer) return "rejected_by_hand";
  if (isInDoubt) return "possible_duplicate";
  if (refused.length === 0 && holders.every((holder) => isSamePerson(holder, record))) return undefined;
  // One record at a time is put to a person.
  const isAsked = (rival: StoredRecord): boolean =>
    rival.reason === "contested" && words.meaningOf(rival.status) === "needs_review" && isSameCampaign(rival);
  return rivals.some(isAsked) ? "duplicate" : "contested";
}

/** An older record that is just as valid comes first, whatever has held its own check up. */
function oldest(
  context: InvoiceContext,
  outcome: InvoiceOutcome,
  rivals: StoredRecord[],
  younger: InvoiceOutcome[],
): InvoiceOutcome | Reason {
  const { words, rulesOf } = context;
  const { record, reviewer, facts } = outcome;
  const competes = (rival: StoredRecord): boolean =>
    rulesOf(rival).name === rulesOf(record).name || (!reviewer && !isSamePerson(rival, record));
  const guesses = new Guesses([...rivals, record]);
  const validAs = (rival: StoredRecord): InvoiceOutcome | undefined => {
    const question = screen(rival, rulesOf(rival), context.now());
    if ("status" in question || guesses.areUsedUp(rival, facts?.worked?.random)) return undefined;
    const after = Number(reopeningOf(rival)?.at ?? 0);
    const verdict = judge(rival, question, facts, rulesOf(rival), { ...lenientTerms(context.now()), after });
    return verdict?.status === "approved" ? { ...verdict, record: rival, facts } : undefined;
  };
  const isUndecided = (rival: StoredRecord): boolean => {
    const status = words.meaningOf(rival.status);
    if (status === "pending" && !reviewer && validAs(rival)) return true;
    // One that was reopened waits for an answer of its own.
    if (status === "pending" && !reviewer && !reopeningOf(rival)) return false;
    return (status === "pending" || status === "needs_review") && haveSameValues(rival, record);
  };
  const mayBeOlder = (rival: StoredRecord): boolean => isOrderUnclear(rival, record) || byAge(rival, record) < 0;
  const undecided = rivals.filter((rival) => mayBeOlder(rival) && competes(rival) && isUndecided(rival));
  const isTie = (rival: StoredRecord): boolean => isOrderUnclear(rival, record) && competes(rival);
  if (!reviewer && (undecided.some(isTie) || younger.some((each) => isTie(each.record)))) return "ambiguous";
  const [older] = undecided.filter((rival) => !isTie(rival)).sort(byAge);
  if (!older) return outcome;
  const first = words.meaningOf(older.status) === "pending" && !reviewer && validAs(older);
  if (!first) return "older_copy_waits";
  return objection(context, first, rivals, false) ? outcome : first;
}

function isSamePerson(a: StoredRecord, b: StoredRecord): boolean {
  return personOf(a) === personOf(b);
}

function haveSameValues(a: StoredRecord, b: StoredRecord): boolean {
  const [first, second] = [readInvoice(a), readInvoice(b)];
  return typeof first === "object" && typeof second === "object" && valuesOf(first) === valuesOf(second);
}
