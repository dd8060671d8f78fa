// What a reviewer's action means for one record.
import { invoiceKey } from "../../ministry/term.ts";
import { readDate } from "../../ministry/typed_date.ts";
import { readIdentity, readNumber, readRandom } from "../../ministry/typed_invoice.ts";
import { onlyReading, type Readings } from "../../ministry/typed_text.ts";
import { compactDay } from "../../platform/calendar.ts";
import { InputError } from "../../platform/errors.ts";
import type { Values } from "../../records/fields.ts";
import { isChangedByStaff, isDecidedByPerson } from "../../records/history.ts";
import type { PassedOver } from "../../records/reasons.ts";
import { KINDS, type StoredRecord } from "../../records/record.ts";
import { NOT_ASKED_YET } from "../../records/statuses.ts";
import type { Verdict } from "../../records/verdict.ts";
import type { Outcome } from "../../records/write_verdicts.ts";
import { type Facts, newestHeader } from "../facts.ts";
import { underRules } from "../judge.ts";
import type { InvoiceContext } from "../rules.ts";

/** Windmill's form starts on the first, so that is the one that does least harm. */
export const ACTIONS = ["requeue", "reject", "approve"] as const;

export interface Decision {
  action: (typeof ACTIONS)[number];
  run_id?: string;
  only_reason?: string;
  only_in_review?: boolean;
  corrected?: Values;
}

type Typed = Partial<Record<"inv_num" | "inv_date" | "random_number", string>>;

/** The values that a reviewer gave, as a careful shopper's would be stored. */
export function readCorrection(input: Typed & Pick<Decision, "action"> & { ids: string[] }): Values | undefined {
  const read = (field: keyof Typed, reader: (text: string) => Readings, example: string): string | undefined => {
    const value = input[field] && onlyReading(reader(input[field]));
    if (input[field] && !value) throw new InputError(field, `has no single reading; write it as ${example}`);
    return value;
  };
  const day = read("inv_date", readDate, "YYYY-MM-DD");
  const values = Object.entries({
    inv_num: read("inv_num", readNumber, "AB12345678"),
    inv_date: day && compactDay(day),
    random_number: read("random_number", readRandom, "the four characters on the receipt"),
  }).filter(([, value]) => value);
  if (values.length === 0) return undefined;
  if (input.ids.length !== 1) throw new InputError("ids", "a correction is for one record; give exactly one id");
  if (input.action === "reject")
    throw new InputError("action", "a corrected record is checked again; choose approve or requeue");
  return Object.fromEntries(values);
}

export function verdictOfDecision(
  context: InvoiceContext,
  record: StoredRecord,
  { action, run_id, only_reason, only_in_review, corrected }: Decision,
  facts: Facts | undefined,
): Omit<Outcome, "record"> | PassedOver {
  const { words, queue } = context;
  const { yes, no } = KINDS[queue.kind];
  const status = words.meaningOf(record.status);
  const isInDoubt = status === yes && Boolean(record.fantail?.recheck?.reason);
  if (only_in_review && status !== "needs_review" && !isInDoubt) return "changed_since";
  if (run_id || only_reason) {
    // A review's own run, or its own reason, is named in order to undo it.
    const isUndoing = run_id || only_reason === "rejected_by_hand";
    if ((isUndoing ? isChangedByStaff : isDecidedByPerson)(words, record)) return "changed_since";
    if (action === "approve" && status !== "needs_review") return "not_in_review";
  }
  if (corrected && queue.kind === "carrier") throw new InputError("ids", "only an invoice's values can be corrected");
  if (corrected || action === "requeue") return { status: "pending", gov_status: NOT_ASKED_YET, corrected };
  if (action === "reject") {
    return status === no && record.reason === "rejected_by_hand"
      ? "already_decided"
      : { status: no, reason: "rejected_by_hand" };
  }
  // Approving an approval whose recheck was unclear takes it off the review list.
  if (status === yes && !isInDoubt) return "already_decided";
  return queue.kind === "carrier" ? { status: yes } : approvalOf(context, record, facts);
}

function approvalOf(
  { words, rulesOf }: InvoiceContext,
  record: StoredRecord,
  facts: Facts | undefined,
): Verdict | PassedOver {
  const invoice = readIdentity(record);
  // The duplicate rule could not be kept. An older system's approval stays one all the same.
  if (!invoice) return words.meaningOf(record.status) === "approved" ? { status: "approved" } : "needs_correction";
  const rules = rulesOf(record);
  const receipt = record.fantail?.receipt?.invoice === invoiceKey(invoice) ? record.fantail.receipt : undefined;
  const day = newestHeader(facts)?.day ?? invoice.day;
  const screened = rules.judge && rules.screen(record, day);
  const ruled =
    screened?.status === "rejected" ? screened : underRules(record, day, { status: "approved", receipt }, rules);
  // Settling a doubt lets no invoice past a campaign's rules. Approving a rejection by those rules overrules them.
  const stands = ruled.status === "rejected" ? words.meaningOf(record.status) === "needs_review" : !!ruled.entry;
  const granted = (): Verdict => ({
    status: "approved",
    ...rules.grant?.(record, day, receipt && { ...receipt, day }),
  });
  return stands ? ruled : granted();
}
