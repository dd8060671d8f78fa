// Copies a bound carrier's invoices from the ministry, month by month, from where the last sync stopped.

import * as z from "zod";
import { type Carrier, isWrongCode } from "../../ministry/client.ts";
import { Failure } from "../../ministry/failures.ts";
import { addDays, dayIn } from "../../platform/calendar.ts";
import { stateOf } from "../../queue/context.ts";
import type { Attempt } from "../../queue/worker.ts";
import type { RecordContext } from "../../records/context.ts";
import type { StoredRecord } from "../../records/record.ts";
import type { Outcome } from "../../records/write_verdicts.ts";
import { CALL_BUDGET, type Calls } from "../calls.ts";
import { readFacts } from "../facts.ts";
import type { CheckerFor } from "../worker.ts";
import { carrierControl, WRONG_CODE } from "./check.ts";
import { CarrierReader } from "./codes.ts";
import { CarrierInvoices, type Listing } from "./invoices.ts";

export const overlapDays = z
  .number()
  .int()
  .min(0)
  .max(366)
  .default(14)
  .describe("Days before the last sync to read again, for sellers who upload late.");

const MONTHS_BACK = 6;
/** No shopper has this many pages in a month; a service that never says "last page" must not hold a job for ever. */
const MOST_PAGES = 1000;
const ITEM_FAILURES_IN_A_ROW = 3;
const NOTHING_THAT_TERM = 901;

export function syncCarriers(overlap: number): CheckerFor {
  return (context, calls) => {
    const reader = new CarrierReader(context.store);
    return {
      plan: (groups) =>
        Promise.all(
          groups.flat().map(async (record) => {
            const carrier = await reader.read(record);
            if (typeof carrier === "string") return { record, status: "bound", reason: carrier };
            const run = async (): Promise<Attempt<Outcome>> => {
              const synced = await new CarrierSync(context, record, carrier, calls).run(overlap);
              if (synced instanceof Failure) return { outcomes: [], failure: synced };
              return { outcomes: [{ ...synced, record }], answer: synced === WRONG_CODE ? "no" : "yes" };
            };
            return { records: [record], run };
          }),
        ),
      passes: carrierControl(reader, calls),
    };
  };
}

/** The days from `from` to `today`, cut at month ends, as far back as the ministry's lists reach. */
export function monthsToRead(from: string | undefined, today: string): { from: string; to: string }[] {
  const firstOfMonth = (day: string, months: number): string =>
    new Date(Date.UTC(Number(day.slice(0, 4)), Number(day.slice(5, 7)) - 1 + months)).toISOString().slice(0, 10);
  const earliest = firstOfMonth(today, -MONTHS_BACK);
  const months = [];
  for (let day = from && from > earliest ? from : earliest; day <= today; day = firstOfMonth(day, 1)) {
    const last = addDays(firstOfMonth(day, 1), -1);
    months.push({ from: day, to: last < today ? last : today });
  }
  return months;
}

class CarrierSync {
  private readonly stored: CarrierInvoices;
  private readonly lackingItems = new Map<string, Listing>();
  private added = 0;

  constructor(
    private readonly context: RecordContext,
    private readonly record: StoredRecord,
    private readonly carrier: Carrier,
    private readonly calls: Calls,
  ) {
    this.stored = new CarrierInvoices(context, record, carrier.barcode);
  }

  async run(overlap: number): Promise<Omit<Outcome, "record"> | Failure> {
    const today = dayIn("Taipei", this.context.store.now());
    const before = stateOf(this.context, this.record) && this.record.fantail?.sync?.through;
    for (const month of monthsToRead(before && addDays(before, -overlap), today)) {
      const failure = await this.readMonth(month);
      if (failure) return isWrongCode(failure) ? WRONG_CODE : failure;
    }
    const { failure, isOutage } = await this.readItems();
    if (failure && isWrongCode(failure)) return WRONG_CODE;
    if (failure && isOutage) return failure;
    // The next sync starts no later than the earliest invoice that still lacks its items.
    const [through] = [today, ...[...this.lackingItems.values()].map(({ day }) => day)].sort();
    return { status: "bound", reason: failure?.reason, state: { through }, totals: { new_invoices: this.added } };
  }

  private async readMonth(month: { from: string; to: string }): Promise<Failure | undefined> {
    for (let page = 1; page <= MOST_PAGES; page++) {
      const list = await this.calls.uncounted((ministry) => ministry.carrierInvoices(this.carrier, { ...month, page }));
      if (list instanceof Failure) return list.code === NOTHING_THAT_TERM ? undefined : list;
      const { added, lackingItems } = await this.stored.saveHeaders(list.invoices);
      this.added += added;
      for (const listing of lackingItems) this.lackingItems.set(listing.key, listing);
      if (!list.more) return undefined;
      if (list.invoices.length === 0) break;
    }
    return new Failure("unreadable_reply", "a list without a last page");
  }

  /** Those asked about least go first, so that stuck invoices never keep others waiting. Gives the last failure. */
  private async readItems(): Promise<{ failure?: Failure; isOutage?: boolean }> {
    const facts = await readFacts(this.context.store, [...this.lackingItems.keys()]);
    const spent = ({ key }: Listing): number => facts.get(key)?.calls ?? 0;
    let [inARow, anyWorked] = [0, false];
    let last: Failure | undefined;
    for (const listing of [...this.lackingItems.values()].sort((a, b) => spent(a) - spent(b))) {
      const failure = await this.storeItems(listing);
      if (!failure) this.lackingItems.delete(listing.key);
      last = failure ?? last;
      inARow = failure && failure.reason !== "not_found" ? inARow + 1 : 0;
      anyWorked ||= inARow === 0;
      if (failure && (isWrongCode(failure) || inARow >= ITEM_FAILURES_IN_A_ROW)) {
        return { failure, isOutage: !anyWorked && failure.reason !== "too_many_queries" };
      }
    }
    return { failure: last };
  }

  private async storeItems(listing: Listing): Promise<Failure | undefined> {
    const items = await this.calls.about(listing.key, CALL_BUDGET.all, (ministry) =>
      ministry.carrierInvoiceItems(this.carrier, listing),
    );
    if (!items) return undefined;
    if (items instanceof Failure) return items;
    await this.stored.saveItems(listing, items);
    return undefined;
  }
}
