import * as z from "zod";
import { Failure } from "../ministry/failures.ts";
import { invoiceKey } from "../ministry/term.ts";
import { readDate } from "../ministry/typed_date.ts";
import { readInvoice, valuesOf } from "../ministry/typed_invoice.ts";
import { onlyReading } from "../ministry/typed_text.ts";
import type { Call, Checker, Decision } from "../queue/checker.ts";
import type { FetchOptions } from "../queue/fetch.ts";
import type { Desk, Queue } from "../records/desk.ts";
import type { StoredRecord } from "../records/record.ts";
import { writeInvoiceVerdicts } from "./approve.ts";
import { verdictOfDate, verdictOfReply } from "./invoice_verdict.ts";

export const PENDING_INVOICES: Queue = { name: "check", kind: "invoice", takes: "pending" };

export const DEFAULT_GRACE_DAYS = 7;

export const graceDays = z
  .number()
  .int()
  .min(0)
  .max(3650)
  .default(DEFAULT_GRACE_DAYS)
  .describe("An invoice that the ministry does not have is asked again daily until it is this many days old.");

export function invoiceChecker(desk: Desk, graceDays: number): Checker {
  return { plan: (record) => planInvoice(desk, record, graceDays), write: writeInvoiceVerdicts };
}

/** Lets the fetch step set aside invoices that are too young, so that they take no place in a run. */
export function siftYoung(desk: Desk): Pick<FetchOptions, "takesDate" | "waitOf"> {
  const { store } = desk;
  return {
    takesDate(date) {
      const day = onlyReading(readDate(date));
      return !day || verdictOfDate(day, store.settings, store.now())?.reason !== "too_young";
    },
    waitOf(record) {
      const plan = planInvoice(desk, record, 0);
      return "status" in plan && plan.reason === "too_young" ? plan : undefined;
    },
  };
}

function planInvoice({ store }: Desk, record: StoredRecord, graceDays: number): Decision | Call {
  const invoice = readInvoice(record.data ?? {});
  if (invoice === "malformed") return { status: "rejected", reason: "malformed" };
  if (invoice === "ambiguous") return { status: "needs_review", reason: "ambiguous" };
  const byDate = verdictOfDate(invoice.day, store.settings, store.now());
  // A young record is left as it is, unless it still shows the reason of a verdict from before its correction.
  if (byDate) return { ...byDate, quiet: byDate.status === "pending" && !record.data.gov?.reason };

  const values = valuesOf(invoice);
  const proof = record.fantail?.qr?.of === values ? record.fantail.qr : undefined;
  return {
    invoiceKey: invoiceKey(invoice),
    question: proof ? `${values} ${proof.seller_id} ${proof.encrypt}` : values,
    async ask(ministry) {
      const reply = await ministry.invoiceDetail(invoice, proof);
      return reply instanceof Failure ? reply : verdictOfReply(invoice, reply, graceDays, store.now());
    },
  };
}
