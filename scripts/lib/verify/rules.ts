// What a valid invoice must also meet: the store's period, or the rules of the campaign that its record is in.
import type { RecordContext } from "../records/context.ts";
import type { StoreSettings } from "../records/invoice_store.resource.ts";
import type { Purchase } from "../records/purchase.ts";
import type { StoredRecord } from "../records/record.ts";
import type { Store } from "../records/store.ts";
import type { Verdict } from "../records/verdict.ts";
import type { Outcome, Written } from "../records/write_verdicts.ts";

export interface Rules {
  /** An invoice is approved once under each name. */
  name: string;
  /** What is decided before any call, from the record and its day of sale. */
  screen(record: StoredRecord, day: string): Verdict | undefined;
  /** The verdict on a valid purchase. Without it, every one is approved. */
  judge?(record: StoredRecord, purchase: Purchase): Verdict;
  /** What a record earns when a reviewer approves it although `judge` would not, or it has no purchase. */
  grant?(record: StoredRecord, day: string, purchase?: Purchase): Pick<Verdict, "entry" | "entries">;
}

export interface Campaigns {
  /** Nothing for a record that is in no campaign. */
  rulesOf(record: StoredRecord): Rules | undefined;
  /** Some campaign has a cap for each person. */
  capsPeople: boolean;
  /** Every verdict on an invoice is written through this, so that caps can be kept. */
  write(context: RecordContext, outcomes: Outcome[]): Promise<Written[]>;
}

export type LoadCampaigns = (store: Store) => Promise<Campaigns>;

export interface InvoiceContext extends RecordContext {
  campaigns: Campaigns;
  rulesOf(record: StoredRecord): Rules;
}

export async function withRules(context: RecordContext, load: LoadCampaigns): Promise<InvoiceContext> {
  const [campaigns, period] = [await load(context.store), periodRules(context.store.settings)];
  return { ...context, campaigns, rulesOf: (record) => campaigns.rulesOf(record) ?? period };
}

export function periodRules(period: Pick<StoreSettings, "invoice_date_from" | "invoice_date_to">): Rules {
  const isIn = (day: string): boolean =>
    day >= (period.invoice_date_from ?? day) && day <= (period.invoice_date_to ?? day);
  return { name: "", screen: (_, day) => (isIn(day) ? undefined : { status: "rejected", reason: "out_of_period" }) };
}
