// The verdict on one record, as a pure function of its values, its invoice's facts, its rules and the time.
// "Approved" here means valid. Which of an invoice's valid records gets it is settled in duplicates.ts.
import { invoiceKey, termOf } from "../ministry/term.ts";
import { type Invoice, readIdentity, readInvoice, valuesOf } from "../ministry/typed_invoice.ts";
import { addDays, DAY_MS, dayIn, startOfDay } from "../platform/calendar.ts";
import type { StoredRecord } from "../records/record.ts";
import type { Verdict } from "../records/verdict.ts";
import { type Answer, type Facts, nameOf, newestHeader, type Question } from "./facts.ts";
import type { Rules } from "./rules.ts";

/** Sellers have two days to upload, so the first day worth asking on is the third after the sale. */
const FIRST_ASKED_AFTER_DAYS = 3;
export const DEFAULT_GRACE_DAYS = 7;

export interface Terms {
  now: Date;
  graceDays: number;
  /** Answers up to this time do not count, since the record was reopened after them. */
  after: number;
  /** Answers up to this time must be asked for again, unless what they say can no longer matter. */
  staleUpTo: number;
  /** Another record holds the invoice, so an old "valid" is enough to call this one a duplicate. */
  isTaken?: boolean;
}

/** Takes facts of any age. */
export function lenientTerms(now: Date): Terms {
  return { now, graceDays: DEFAULT_GRACE_DAYS, after: 0, staleUpTo: 0 };
}

/** What the record's own values decide, or else the question that they put. */
export function screen(record: StoredRecord, rules: Rules, now: Date): Verdict | Question {
  const invoice = record.fantail?.carrier ? (readIdentity(record) ?? "malformed") : readInvoice(record);
  if (invoice === "malformed") return { status: "rejected", reason: "malformed", gov_status: "" };
  if (invoice === "ambiguous") return { status: "needs_review", reason: "ambiguous", gov_status: "" };
  const today = dayIn("Taipei", now);
  if (invoice.day > today) return { status: "needs_review", reason: "future_date", gov_status: "" };
  const byRules = rules.screen(record, invoice.day);
  if (byRules) return { gov_status: "", ...byRules };
  if (record.fantail?.carrier) return invoice;
  if (isTooYoung(invoice.day, now)) {
    const due_at = startOfDay("Taipei", addDays(invoice.day, FIRST_ASKED_AFTER_DAYS));
    return { status: "pending", reason: "too_young", due_at };
  }
  const qr = record.fantail?.qr;
  return qr?.of === valuesOf(invoice as Invoice) ? { ...invoice, proof: qr } : invoice;
}

export function isTooYoung(day: string | undefined, now: Date): boolean {
  return !!day && addDays(day, FIRST_ASKED_AFTER_DAYS) > dayIn("Taipei", now);
}

/** Nothing: the ministry must be asked. */
export function judge(
  record: StoredRecord,
  question: Question,
  facts: Facts | undefined,
  rules: Rules,
  terms: Terms,
): Verdict | undefined {
  const verdict = question.random ? verdictOfFacts(question, facts, terms) : verdictOfListed(record, question, facts);
  return verdict && underRules(record, question.day, verdict, rules);
}

export function underRules(record: StoredRecord, day: string, verdict: Verdict, rules: Rules): Verdict {
  if (verdict.status !== "approved" || !verdict.receipt || !rules.judge) return verdict;
  return { ...verdict, ...rules.judge(record, { ...verdict.receipt, day }) };
}

export function verdictOfFacts(question: Question, facts: Facts | undefined, terms: Terms): Verdict | undefined {
  if (!facts) return undefined;
  const { after, staleUpTo } = terms;
  const isFresh = ({ at }: Answer): boolean => Number(at) > Math.max(after, staleUpTo);
  const header = newestHeader(facts, after);
  const worked = facts.worked && Number(facts.worked.at) > after ? facts.worked : undefined;
  // Whatever the verdict, a person may approve the record later.
  const receipt = worked?.random === question.random ? worked?.receipt : undefined;
  if (header && isVoid(question, header)) return { ...verdictOfHeader(question, header), receipt };
  if (header && worked) {
    if (!receipt) return { status: "rejected", reason: "wrong_random_number", gov_status: header.gov_status };
    const verdict = verdictOfHeader(question, header);
    if (isFresh(header) || terms.isTaken || verdict.reason === "other_date") return { ...verdict, receipt };
  }
  // A no about the date holds for every random number.
  const aboutDay = [...facts.answers].flatMap(([name, answer]) => {
    const isMissing = answer.says === "not_issued" && name.split(" ").length === 2 && name.startsWith(question.day);
    return isMissing || (answer === header && answer.day !== question.day) ? [answer] : [];
  });
  const own = [facts.answers.get(nameOf(question)) ?? [], aboutDay].flat().find(isFresh);
  if (!own) return undefined;
  const { gov_status } = own;
  if (own.says === "not_issued") {
    if (header?.day === question.day && header.at > own.at) return undefined;
    const isLate = addDays(question.day, terms.graceDays) < dayIn("Taipei", own.at);
    if (isLate) return { status: "rejected", reason: "not_issued", gov_status };
    return { status: "pending", reason: "not_issued", gov_status, due_at: new Date(Number(own.at) + DAY_MS) };
  }
  const verdict = verdictOfHeader(question, own);
  if (verdict.status !== "approved") return verdict;
  if (own.items === "withheld") return { status: "rejected", reason: "wrong_random_number", gov_status };
  return own.items === "empty" ? { status: "needs_review", reason: "empty_details", gov_status } : undefined;
}

/** A carrier's invoice is proven by the carrier's list, unless it is known to be void. */
function verdictOfListed(record: StoredRecord, question: Question, facts: Facts | undefined): Verdict {
  const header = newestHeader(facts);
  if (header && isVoid(question, header)) return verdictOfHeader(question, header);
  const receipt = record.fantail?.receipt;
  return receipt?.invoice === invoiceKey(question) && receipt.items
    ? { status: "approved", receipt }
    : { status: "needs_review", reason: "empty_details" };
}

/** What an answer says of an invoice, leaving its random number aside. */
export function verdictOfHeader(question: Question, answer: Answer): Verdict {
  const { says, day, gov_status } = answer;
  if (isVoid(question, answer)) return { status: "rejected", reason: "voided", gov_status };
  if (day && day !== question.day) return { status: "needs_review", reason: "other_date", gov_status };
  if (says === "valid") return { status: "approved", gov_status };
  return {
    status: "needs_review",
    reason: says === "other_number" || says === "business_buyer" ? says : "other_status",
    gov_status,
  };
}

/** An invoice is its term and number, so a void holds whichever day of the term was typed. */
function isVoid(question: Question, { says, day }: Answer): boolean {
  return says === "voided" && !!day && termOf(day) === termOf(question.day);
}
