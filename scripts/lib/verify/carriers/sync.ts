// Copies a bound carrier's invoices from the ministry, month by month, from where the last sync stopped.
import * as z from "zod";
import { type Carrier, isWrongCode, type Ministry } from "../../ministry/client.ts";
import { Failure } from "../../ministry/failures.ts";
import { addDays, dayIn } from "../../platform/calendar.ts";
import type { Checker, Decision } from "../../queue/checker.ts";
import { callsSpent, refundCalls, spendCalls } from "../../records/call_budget.ts";
import { type Desk, placeOf, type Queue } from "../../records/desk.ts";
import type { StoredRecord } from "../../records/record.ts";
import { WRONG_CODE } from "./check.ts";
import { CarrierReader } from "./codes.ts";
import { CarrierInvoices, type Listing } from "./invoices.ts";

export const BOUND_CARRIERS: Queue = { name: "sync", kind: "carrier", takes: "bound" };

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

export function syncChecker(desk: Desk, overlap: number): Checker {
  const reader = new CarrierReader(desk.store);
  return {
    async plan(record) {
      const carrier = await reader.read(record);
      if (typeof carrier === "string") return { status: "bound", reason: carrier };
      return { ask: (ministry) => new CarrierSync(desk, record, carrier, ministry).run(overlap) };
    },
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
    private readonly desk: Desk,
    private readonly record: StoredRecord,
    private readonly carrier: Carrier,
    private readonly ministry: Ministry,
  ) {
    this.stored = new CarrierInvoices(desk, record, carrier.barcode);
  }

  async run(overlap: number): Promise<Decision | Failure> {
    const today = dayIn("Taipei", this.desk.store.now());
    const before = placeOf(this.desk, this.record)?.through;
    for (const month of monthsToRead(before && addDays(before, -overlap), today)) {
      const failure = await this.readMonth(month);
      if (failure) return isWrongCode(failure) ? WRONG_CODE : failure;
    }
    const { failure, isOutage } = await this.readItems();
    if (failure && isWrongCode(failure)) return WRONG_CODE;
    if (failure && isOutage) return failure;
    // The next sync starts no later than the earliest invoice that still lacks its items.
    const [through] = [today, ...[...this.lackingItems.values()].map(({ day }) => day)].sort();
    return { status: "bound", reason: failure?.reason, place: { through }, totals: { new_invoices: this.added } };
  }

  private async readMonth(month: { from: string; to: string }): Promise<Failure | undefined> {
    for (let page = 1; page <= MOST_PAGES; page++) {
      const list = await this.ministry.carrierInvoices(this.carrier, { ...month, page });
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
    const calls = await callsSpent(this.desk.store, [...this.lackingItems.keys()]);
    const spent = ({ key }: Listing): number => calls.get(key) ?? 0;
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
    const { store } = this.desk;
    const [allowed] = await spendCalls(store, [listing.key]);
    if (!allowed) return undefined;
    const items = await this.ministry.carrierInvoiceItems(this.carrier, listing).catch(async (error) => {
      await refundCalls(store, [listing.key]);
      throw error;
    });
    if (items instanceof Failure) return items;
    await this.stored.saveItems(listing, items);
    return undefined;
  }
}
