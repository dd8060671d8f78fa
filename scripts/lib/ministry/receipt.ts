import type { InvoiceReply, Item } from "./replies.ts";

/** What is kept of a confirmed invoice. Amounts are decimal text. */
export interface Receipt {
  seller_name: string;
  seller_ban: string;
  seller_address: string;
  time: string;
  currency: string;
  /** Null if the ministry gave none and a line's amount is not a number. */
  total: string | null;
  items: ReceiptItem[];
}

/** A receipt as a record keeps it, with the term and number that it is of. */
export type KeptReceipt = Receipt & { invoice: string };

export interface ReceiptItem {
  description: string;
  quantity: string;
  unit_price: string;
  amount: string;
}

export function receiptOf(header: Omit<InvoiceReply, "invDate" | "details">, items: Item[]): Receipt {
  return {
    seller_name: header.sellerName ?? "",
    seller_ban: header.sellerBan ?? "",
    seller_address: header.sellerAddress ?? "",
    time: header.invoiceTime ?? "",
    currency: header.currency ?? "",
    total: header.amount || exactSum(items.map((item) => item.amount)),
    items: items.map((item) => ({
      description: item.description ?? "",
      quantity: item.quantity ?? "",
      unit_price: item.unitPrice ?? "",
      amount: item.amount,
    })),
  };
}

/** Replies before version 0.6 have no total. Adding binary floats would make 0.1 + 0.2 inexact. */
function exactSum(amounts: string[]): string | null {
  const parts = amounts.map((amount) => /^([+-]?\d{1,30})(?:\.(\d{1,30}))?$/.exec(amount.trim()));
  if (parts.length === 0 || parts.includes(null)) return null;
  const places = parts.reduce((most, part) => Math.max(most, part?.[2]?.length ?? 0), 0);
  const sum = parts.reduce((total, part) => total + BigInt(part?.[1] + (part?.[2] ?? "").padEnd(places, "0")), 0n);
  const digits = String(sum < 0n ? -sum : sum).padStart(places + 1, "0");
  const point = digits.length - places;
  return `${sum < 0n ? "-" : ""}${digits.slice(0, point)}${places > 0 ? "." : ""}${digits.slice(point)}`;
}
