// Stores the invoices that one carrier's lists give.
import { createHash } from "node:crypto";
import { ObjectId } from "mongodb";
import { receiptOf } from "../../ministry/receipt.ts";
import type { CarrierHeader, Item } from "../../ministry/replies.ts";
import { invoiceKey, termOf } from "../../ministry/term.ts";
import { insertNew } from "../../mongo/bulk.ts";
import { compactDay, dayIn } from "../../platform/calendar.ts";
import type { RecordContext } from "../../records/context.ts";
import type { Period } from "../../records/record.ts";
import { callsIn } from "../calls.ts";
import { readFacts } from "../facts.ts";
import { isWithin } from "./months.ts";
import { SYNCED_TAG, type SyncedInvoice, syncedBy, syncedIn } from "./purchases.ts";

type Header = Omit<SyncedInvoice["data"], "card_no" | "carrier_id" | "items">;

export interface Listing {
  /** Made from the term and number, so that no repeat, race or crash can store an invoice twice. */
  _id: ObjectId;
  number: string;
  day: string;
  header: Header;
}

export class CarrierInvoices {
  constructor(
    private readonly context: RecordContext,
    private readonly binding: { carrier_id: ObjectId; card_no: string },
    private readonly periods: Period[],
  ) {}

  /** Adds the invoices that are new, and brings the others' status and donation up to date. */
  async saveHeaders(headers: CarrierHeader[]): Promise<{ added: number; lackingItems: Listing[] }> {
    const { store, dryRun } = this.context;
    const wanted = headers.map(listingOf).filter(({ day }) => isWithin(this.periods, day));
    const listings = [...new Map(wanted.map((listing) => [String(listing._id), listing])).values()];
    if (listings.length === 0) return { added: 0, lackingItems: [] };
    const stored = await this.findStored(listings);
    const fresh = listings.filter((listing) => !stored.has(listing));
    if (dryRun) return { added: fresh.length, lackingItems: [] };

    await this.forgetWholeNumbers(listings, stored);
    const now = store.now();
    const shell = store.document({ tag: SYNCED_TAG, created: now, updated: now }) as Partial<SyncedInvoice>;
    // An upsert would need the shard key of a sharded collection.
    const raced = await insertNew(
      syncedIn(store),
      fresh.map(({ _id, header }) => ({
        _id,
        ...shell,
        data: { ...shell.data, ...header, ...this.binding, items: null },
      })),
    );
    const updates = [...stored].flatMap(([{ header }, { _id, data }]) => {
      const changes = Object.entries(header).filter(([name, value]) => Reflect.get(data, name) !== value);
      const $set = Object.fromEntries([
        ...changes.map(([name, value]) => [`data.${name}`, value]),
        [store.path.updated, now],
      ]);
      return changes.length > 0 ? [{ updateOne: { filter: { _id }, update: { $set } } }] : [];
    });
    if (updates.length > 0) await syncedIn(store).bulkWrite(updates, { ordered: false });

    // The ministry gives no items for a masked number, nor for a business.
    const lackingItems = listings
      .filter(
        (listing) => !stored.get(listing)?.data.items && isWhole(listing.number) && !listing.header.business_buyer,
      )
      .map((listing) => ({ ...listing, _id: stored.get(listing)?._id ?? listing._id }));
    return { added: fresh.length - raced.length, lackingItems };
  }

  async saveItems({ _id }: Listing, items: Item[]): Promise<void> {
    const $set = { "data.items": receiptOf({ invNum: "" }, items).items };
    await syncedIn(this.context.store).updateOne({ _id }, { $set });
  }

  /** By its id, or else, where the list or the store has only the masked number, by all else that is known of it. */
  private async findStored(listings: Listing[]): Promise<Map<Listing, SyncedInvoice>> {
    const { store } = this.context;
    const days = [...new Set(listings.map(({ header }) => header.invDate))];
    const ofTheseDays = { ...syncedBy(store, [this.binding.carrier_id]), "data.invDate": { $in: days } };
    const filter = { $or: [{ _id: { $in: listings.map(({ _id }) => _id) } }, ofTheseDays] };
    const found = await syncedIn(store)
      .find(filter, { projection: { "data.items": { $slice: 0 } } })
      .toArray();
    const unmatched = new Map(found.map((invoice) => [String(invoice._id), invoice]));
    const stored = new Map<Listing, SyncedInvoice>();
    const match = (listing: Listing, invoice: SyncedInvoice | undefined): void => {
      if (invoice && unmatched.delete(String(invoice._id))) stored.set(listing, invoice);
    };
    for (const listing of listings) match(listing, unmatched.get(String(listing._id)));
    for (const listing of listings.filter((each) => each.header.donated && !stored.has(each))) {
      const wanted = likeness(listing.header);
      match(
        listing,
        [...unmatched.values()].find(({ data }) => likeness(data) === wanted),
      );
    }
    return stored;
  }

  /** Calls for an invoice's items were counted under its whole number until it was donated. */
  private async forgetWholeNumbers(listings: Listing[], stored: Map<Listing, SyncedInvoice>): Promise<void> {
    const keys = listings
      .filter(({ header }) => header.donated)
      .flatMap((listing) =>
        [listing.number, stored.get(listing)?.data.invNum ?? ""]
          .filter(isWhole)
          .map((number) => invoiceKey({ number, day: listing.day })),
      );
    const { store } = this.context;
    // One that was also registered on paper is known by its number anyway, and its calls must stay counted.
    const onPaper = await readFacts(store, keys);
    if (keys.length > 0) await callsIn(store).deleteMany({ _id: { $in: keys.filter((key) => !onPaper.has(key)) } });
  }
}

/** What the calls for an invoice's items are counted under. */
export function budgetKeyOf(listing: Listing): string {
  return listing.header.donated ? `donated ${listing._id}` : invoiceKey(listing);
}

function isWhole(number: string): boolean {
  return /^[A-Z]{2}\d{8}$/.test(number);
}

function likeness({ invNum, invDate, time, seller_ban, total }: Header): string {
  return [invNum.slice(0, 7), invDate, time, seller_ban, total].join();
}

function listingOf(listed: CarrierHeader): Listing {
  const number = listed.invNum;
  const day = dayIn("Taipei", listed.invDate.time);
  const donated = !isWhole(number) || !["0", "false", "N", ""].includes(String(listed.donateMark ?? 0));
  const { items: _, ...receipt } = receiptOf(listed, []);
  const header: Header = {
    // The ministry requires the last three digits of a donated invoice to be hidden.
    invNum: donated ? `${number.slice(0, 7)}***` : number,
    invDate: compactDay(day),
    invPeriod: termOf(day),
    invStatus: listed.invStatus ?? "",
    donated,
    ...(listed.buyerType === "1" && { business_buyer: true }),
    ...receipt,
  };
  // A number that comes already masked could be one of a thousand.
  const more = isWhole(number) ? "" : ` ${day} ${listed.invoiceTime} ${listed.sellerBan} ${listed.amount}`;
  const hash = createHash("sha256").update(invoiceKey({ number, day }) + more);
  return { _id: new ObjectId(hash.digest().subarray(0, 12)), number, day, header };
}
