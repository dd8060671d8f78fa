// A term is two months of invoices: the ROC year, then the even month. March and April 2023 are 11204.
import { memoize } from "../platform/memoize.ts";

export const ROC_OFFSET = 1911;

export const termOf = memoize((day: string): string => {
  const month = Number(day.slice(5, 7));
  const rocYear = Number(day.slice(0, 4)) - ROC_OFFSET;
  return String(rocYear * 100 + month + (month % 2)).padStart(5, "0");
});

/** Letter pairs are reused, so only term and number together name an invoice. */
export function invoiceKey(invoice: { number: string; day: string }): string {
  return termOf(invoice.day) + invoice.number;
}

/** Winning numbers are drawn on the 25th of the odd month after a term. */
export function drawDay(term: string): string {
  const year = Number(term.slice(0, 3)) + ROC_OFFSET;
  return new Date(Date.UTC(year, Number(term.slice(3)), 25)).toISOString().slice(0, 10);
}

/** The term that ended last before a day. */
export function termBefore(day: string): string {
  const current = Number(termOf(day));
  return String(current % 100 === 2 ? current - 90 : current - 2).padStart(5, "0");
}
