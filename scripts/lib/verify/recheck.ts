import { Failure } from "../ministry/failures.ts";
import { invoiceKey } from "../ministry/term.ts";
import { readDate } from "../ministry/typed_date.ts";
import { readIdentity } from "../ministry/typed_invoice.ts";
import { UNCLEAR } from "../ministry/typed_text.ts";
import type { Checker } from "../queue/checker.ts";
import type { Queue } from "../records/desk.ts";
import { verdictOfRecheck } from "./invoice_verdict.ts";

export const APPROVED_INVOICES: Queue = { name: "recheck", kind: "invoice", takes: "approved" };

/** A record whose date cannot be read might be in any range, so it is taken and reported. */
export function isInRange(date: unknown, range: { date_from?: string; date_to?: string }): boolean {
  const days = readDate(date);
  const isIn = (day: string): boolean => day >= (range.date_from ?? day) && day <= (range.date_to ?? day);
  return days.length === 0 || days.includes(UNCLEAR) || days.some(isIn);
}

/** The header alone says whether an invoice is void, and needs no random number. */
export function recheckChecker(): Checker {
  return {
    plan(record) {
      const invoice = readIdentity(record.data);
      if (!invoice) return { status: "approved", reason: "ambiguous" };
      return {
        invoiceKey: invoiceKey(invoice),
        async ask(ministry) {
          const reply = await ministry.invoiceHeader(invoice);
          return reply instanceof Failure ? reply : verdictOfRecheck(invoice, reply);
        },
      };
    },
  };
}
