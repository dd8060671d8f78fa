import type { KeptReceipt } from "../ministry/receipt.ts";
import type { DEFAULT_STATUS_WORDS } from "./invoice_store.resource.ts";
import type { Reason } from "./reasons.ts";

export type Status = keyof typeof DEFAULT_STATUS_WORDS;

export interface Verdict {
  status: Status;
  reason?: Reason;
  /** The ministry's own word. */
  gov_status?: string;
  /** When a record that stays in its queue is next due. */
  due_at?: Date;
  receipt?: KeptReceipt;
}
