import type { KeptReceipt } from "../ministry/receipt.ts";

/** What was bought, where and when: the same for a paper receipt and for a carrier's invoice. */
export interface Purchase extends KeptReceipt {
  /** The day of sale. */
  day: string;
}
