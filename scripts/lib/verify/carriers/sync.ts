// Copies a bound carrier's invoices from the ministry, month by month, from where the last sync stopped.

import * as z from "zod";
import { type Carrier, isWrongCode } from "../../ministry/client.ts";
import { Failure } from "../../ministry/failures.ts";
import { dayIn } from "../../platform/calendar.ts";
import { stateOf } from "../../queue/context.ts";
import type { Attempt, Task } from "../../queue/worker.ts";
import type { RecordContext } from "../../records/context.ts";
import { ensureIndexes } from "../../records/indexes.ts";
import type { Period, StoredRecord } from "../../records/record.ts";
import type { Store } from "../../records/store.ts";
import type { Outcome } from "../../records/write_verdicts.ts";
import { CALL_BUDGET, type Calls } from "../calls.ts";
import type { CheckerFor } from "../worker.ts";
import { isOldest, sharedBarcodes } from "./bindings.ts";
import { WRONG_CODE } from "./check.ts";
import { CarrierReader } from "./codes.ts";
import { budgetKeyOf, CarrierInvoices, type Listing } from "./invoices.ts";
import { monthsToRead } from "./months.ts";
import { SYNCED_INDEX, syncedBy, syncedIn } from "./purchases.ts";

export const overlapDays = z
  .number()
  .int()
  .min(0)
  .max(366)
  .default(14)
  .describe("Days before the last sync to read again, for sellers who upload late.");

/** No shopper has this many pages in a month; a service that never says "last page" must not hold a job for ever. */
const MOST_PAGES = 1000;
const ITEM_FAILURES_IN_A_ROW = 3;
const NOTHING_THAT_TERM = 901;

/** It stores the purchases of invoice_store's period, and of any more that `morePeriods` gives. */
export function syncCarriers(overlap: number, morePeriods?: (store: Store) => Promise<Period[]>): CheckerFor {
  return async (context, calls) => {
    const { store } = context;
    const reader = new CarrierReader(store);
    const { invoice_date_from: from = null, invoice_date_to: to = null } = store.settings;
    const periods = [{ from, to }, ...((await morePeriods?.(store)) ?? [])];
    const [shared] = await Promise.all([sharedBarcodes(context, reader), ensureIndexes(store, SYNCED_INDEX)]);

    async function plan(record: StoredRecord): Promise<Outcome | Task<StoredRecord, Outcome>> {
      const carrier = await reader.read(record);
      if (typeof carrier === "string") return { record, status: "bound", reason: carrier };
      const bindings = shared.get(carrier.barcode);
      if (!isOldest(record, bindings)) return { record, status: "bound", totals: { bound_earlier_by_another: 1 } };
      // Version 0.1.0 let the bindings of one barcode split its invoices.
      if (bindings && !context.dryRun) {
        const younger = bindings.slice(1).map(({ _id }) => _id);
        await syncedIn(store).updateMany(syncedBy(store, younger), { $set: { "data.carrier_id": record._id } });
      }
      const synced = (stateOf(context, record) && record.fantail?.sync) ?? {};
      const today = dayIn("Taipei", store.now());
      const months = monthsToRead(periods, synced, overlap, today);
      if (months.length === 0) return { record, status: "bound" };
      return {
        records: [record],
        run: () => new CarrierSync(context, record, carrier, calls, periods).run(months, today),
      };
    }

    return {
      plan: (groups) => Promise.all(groups.flat().map(plan)),
      async passes(record) {
        const [carrier, today] = [await reader.read(record), dayIn("Taipei", store.now())];
        if (typeof carrier === "string") return false;
        const list = await calls.uncounted((ministry) =>
          ministry.carrierInvoices(carrier, { from: today, to: today, page: 1 }),
        );
        return !(list instanceof Failure) || list.code === NOTHING_THAT_TERM;
      },
    };
  };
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
    private readonly periods: Period[],
  ) {
    this.stored = new CarrierInvoices(context, { carrier_id: record._id, card_no: carrier.barcode }, periods);
  }

  async run(months: { from: string; to: string }[], today: string): Promise<Attempt<Outcome>> {
    const { record, periods } = this;
    const { failure, isOutage } = await this.read(months).finally(() => this.dropIfErased());
    if (failure && isWrongCode(failure)) return { outcomes: [{ ...WRONG_CODE, record }], answer: "no" };
    if (failure && isOutage) return { outcomes: [], failure };
    // The next sync starts no later than the earliest invoice that still lacks its items.
    const [through] = [today, ...[...this.lackingItems.values()].map(({ day }) => day)].sort();
    const [state, totals] = [{ through, periods }, { new_invoices: this.added }];
    return { outcomes: [{ record, status: "bound", reason: failure?.reason, state, totals }], answer: "yes" };
  }

  private async read(months: { from: string; to: string }[]): Promise<{ failure?: Failure; isOutage?: boolean }> {
    for (const month of months) {
      const failure = await this.readMonth(month);
      if (failure) return { failure, isOutage: true };
    }
    return this.readItems();
  }

  /** An erasure during the sync cannot have seen what was stored after it. */
  private async dropIfErased(): Promise<void> {
    const [{ store }, { _id }] = [this.context, this.record];
    if (this.context.dryRun || this.added === 0) return;
    const isThere = await store.records.findOne({ _id: { $eq: _id } }, { projection: { _id: 1 } });
    if (!isThere) await syncedIn(store).deleteMany(syncedBy(store, [_id]));
  }

  private async readMonth(month: { from: string; to: string }): Promise<Failure | undefined> {
    for (let page = 1; page <= MOST_PAGES; page++) {
      const list = await this.calls.uncounted((ministry) => ministry.carrierInvoices(this.carrier, { ...month, page }));
      if (list instanceof Failure) return list.code === NOTHING_THAT_TERM ? undefined : list;
      const { added, lackingItems } = await this.stored.saveHeaders(list.invoices);
      this.added += added;
      for (const listing of lackingItems) this.lackingItems.set(budgetKeyOf(listing), listing);
      if (!list.more) return undefined;
      if (list.invoices.length === 0) break;
    }
    return new Failure("unreadable_reply", "a list without a last page");
  }

  /** Those asked about least go first, so that stuck invoices never keep others waiting. Gives the last failure. */
  private async readItems(): Promise<{ failure?: Failure; isOutage?: boolean }> {
    const counts = await this.calls.spentOn([...this.lackingItems.keys()]);
    const spent = (listing: Listing): number => counts.get(budgetKeyOf(listing)) ?? 0;
    let [inARow, anyWorked] = [0, false];
    let last: Failure | undefined;
    for (const listing of [...this.lackingItems.values()].sort((a, b) => spent(a) - spent(b))) {
      const failure = await this.storeItems(listing);
      if (!failure) this.lackingItems.delete(budgetKeyOf(listing));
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
    const items = await this.calls.about(budgetKeyOf(listing), CALL_BUDGET.all, (ministry) =>
      ministry.carrierInvoiceItems(this.carrier, listing),
    );
    if (!items) return undefined;
    if (items instanceof Failure) return items;
    await this.stored.saveItems(listing, items);
    return undefined;
  }
}
