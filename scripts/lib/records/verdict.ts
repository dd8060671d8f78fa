import type { KeptReceipt } from "../ministry/receipt.ts";
import type { DEFAULT_STATUS_WORDS } from "./invoice_store.resource.ts";
import type { Reason } from "./reasons.ts";

export type Status = keyof typeof DEFAULT_STATUS_WORDS;

/** What an invoice has earned in a campaign, before the caps for each person. */
export interface Entry {
  /** A key made from contact details, so it is never shown. */
  person: string;
  /** The day of sale. */
  day: string;
  earned: number;
  /** What the lines that count cost, as decimal text. */
  amount: string;
}

export interface Verdict {
  status: Status;
  reason?: Reason;
  /** Replaces the reason's own sentence for the shopper. */
  message?: string;
  /** The ministry's own word. */
  gov_status?: string;
  /** When a record that stays in its queue is next due. */
  due_at?: Date;
  receipt?: KeptReceipt;
  entry?: Entry;
  /** What the caps leave of the entry. */
  entries?: number;
}
