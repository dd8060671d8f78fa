// The table of verdicts for invoices, as pure functions of the record, the reply and the time.

import { Failure } from "../ministry/failures.ts";
import { receiptOf } from "../ministry/receipt.ts";
import type { InvoiceReply } from "../ministry/replies.ts";
import { invoiceKey, termOf } from "../ministry/term.ts";
import type { Invoice } from "../ministry/typed_invoice.ts";
import { addDays, compactDay, DAY_MS, dayIn, readIsoDay, startOfDay } from "../platform/calendar.ts";
import type { StoreSettings } from "../records/invoice_store.resource.ts";
import type { Verdict } from "../records/verdict.ts";

const CONFIRMED = "已確認";
const NOT_ISSUED = "該筆發票並無開立";
const VOIDED = /作廢|註銷/;
/** Sellers have two days to upload, so the first day worth asking on is the third after the sale. */
const FIRST_ASKED_AFTER_DAYS = 3;

type Period = Pick<StoreSettings, "invoice_date_from" | "invoice_date_to">;

/** What an invoice's date alone decides. Nothing: ask the ministry. */
export function verdictOfDate(day: string, period: Period, now: Date): Verdict | undefined {
  const today = dayIn("Taipei", now);
  if (day > today) return { status: "needs_review", reason: "future_date" };
  if (day < (period.invoice_date_from ?? day) || day > (period.invoice_date_to ?? day)) {
    return { status: "rejected", reason: "out_of_period" };
  }
  const firstDay = addDays(day, FIRST_ASKED_AFTER_DAYS);
  if (firstDay <= today) return undefined;
  return { status: "pending", reason: "too_young", due_at: startOfDay("Taipei", firstDay) };
}

/** An approval here means "valid": whether another record holds the invoice is settled in the store. */
export function verdictOfReply(invoice: Invoice, reply: InvoiceReply, graceDays: number, now: Date): Verdict | Failure {
  const gov_status = statusWord(reply);
  if (gov_status === NOT_ISSUED && (reply.invNum === invoice.number || reply.invNum === "")) {
    if (addDays(invoice.day, graceDays) < dayIn("Taipei", now)) {
      return { status: "rejected", reason: "not_issued", gov_status };
    }
    return { status: "pending", reason: "not_issued", gov_status, due_at: new Date(now.getTime() + DAY_MS) };
  }
  const header = verdictOfHeader(invoice, reply);
  if (header instanceof Failure || header.reason === "other_number") return header;
  // Whatever the verdict, a person may approve the record later.
  if (reply.details?.length) {
    return { ...header, receipt: { invoice: invoiceKey(invoice), ...receiptOf(reply, reply.details) } };
  }
  if (header.status !== "approved") return header;
  if (reply.details === undefined) return { status: "rejected", reason: "wrong_random_number", gov_status };
  return { status: "needs_review", reason: "empty_details", gov_status };
}

/** An approval is of a term and number, so a void withdraws it even if a person let a wrong day pass. */
export function verdictOfRecheck(invoice: Omit<Invoice, "random">, reply: InvoiceReply): Verdict | Failure {
  const day = readIsoDay(reply.invDate?.replace(/\D/g, "") ?? "");
  const isVoidInTerm = day && termOf(day) === termOf(invoice.day) && VOIDED.test(statusWord(reply));
  return verdictOfHeader(isVoidInTerm ? { ...invoice, day } : invoice, reply);
}

/** What a reply's header says of an invoice, leaving its random number aside. */
export function verdictOfHeader(invoice: Omit<Invoice, "random">, reply: InvoiceReply): Verdict | Failure {
  const gov_status = statusWord(reply);
  const repliedDay = reply.invDate?.replace(/\D/g, "");
  const status = "needs_review";
  if (reply.invNum === "") return new Failure("unreadable_reply", "no invoice number");
  if (reply.invNum !== invoice.number) return { status, reason: "other_number", gov_status };
  if (repliedDay && repliedDay !== compactDay(invoice.day)) return { status, reason: "other_date", gov_status };
  if (VOIDED.test(gov_status)) return { status: "rejected", reason: "voided", gov_status };
  if (gov_status !== CONFIRMED && gov_status !== "") return { status, reason: "other_status", gov_status };
  if (!repliedDay) return new Failure("unreadable_reply", "no invoice date");
  // For a business buyer only the number and the date come back. Consumers have no tax id, or one of zeros.
  const isBusiness = reply.buyerType === "1" || gov_status === "" || /[^0\s]/.test(reply.buyerBan ?? "");
  if (isBusiness) return { status, reason: "business_buyer", gov_status };
  return { status: "approved", gov_status };
}

function statusWord(reply: InvoiceReply): string {
  return reply.invStatus?.slice(0, 100) ?? "";
}
