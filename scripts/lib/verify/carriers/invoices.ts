// The invoices that came from carriers, stored under a tag of their own.
import { createHash } from "node:crypto";
import { ObjectId } from "mongodb";
import { receiptOf } from "../../ministry/receipt.ts";
import type { CarrierHeader, Item } from "../../ministry/replies.ts";
import { invoiceKey, termOf } from "../../ministry/term.ts";
import { compactDay, dayIn } from "../../platform/calendar.ts";
import type { RecordContext } from "../../records/context.ts";
import type { StoredRecord } from "../../records/record.ts";

export const CARRIER_INVOICE_TAG = "invoice_carrier";

export interface Listing {
  _id: ObjectId;
  key: string;
  number: string;
  day: string;
  header: CarrierHeader;
}

export class CarrierInvoices {
  constructor(
    private readonly context: RecordContext,
    private readonly carrier: StoredRecord,
    private readonly barcode: string,
  ) {}

  /** Adds the invoices that are new, and brings the others' status and donation up to date. */
  async saveHeaders(headers: CarrierHeader[]): Promise<{ added: number; lackingItems: Listing[] }> {
    const listings = [...new Map(headers.map(listingOf).map((listing) => [listing.key, listing])).values()];
    if (listings.length === 0) return { added: 0, lackingItems: [] };
    const { records } = this.context.store;
    const known = await records
      .find<{ _id: ObjectId; data: { items?: unknown } }>(
        { _id: { $in: listings.map(({ _id }) => _id) } },
        { projection: { "data.items": { $slice: 0 } } },
      )
      .toArray();
    if (this.context.dryRun) return { added: listings.length - known.length, lackingItems: [] };
    const { upsertedCount } = await records.bulkWrite(
      listings.map((listing) => ({
        updateOne: { filter: { _id: listing._id }, update: this.updateFor(listing), upsert: true },
      })),
      { ordered: false },
    );
    const whole = new Set(known.filter(({ data }) => data.items).map(({ _id }) => String(_id)));
    const lackingItems = listings.filter(({ _id, number }) => !whole.has(String(_id)) && isWholeNumber(number));
    return { added: upsertedCount, lackingItems };
  }

  async saveItems({ _id, header }: Listing, items: Item[]): Promise<void> {
    await this.context.store.records.updateOne({ _id }, { $set: { "data.items": receiptOf(header, items).items } });
  }

  private updateFor({ number, day, header }: Listing): Record<string, Record<string, unknown>> {
    const donated = !["0", "false", "N", ""].includes(String(header.donateMark ?? 0));
    const { items: _, ...receipt } = receiptOf(header, []);
    const current = {
      // The ministry requires the last three digits of a donated invoice to be hidden.
      invNum: donated ? `${number.slice(0, 7)}***` : number,
      invDate: compactDay(day),
      invPeriod: termOf(day),
      invStatus: header.invStatus ?? "",
      donated,
      ...receipt,
    };
    const now = this.context.store.now();
    return {
      $set: {
        ...Object.fromEntries(Object.entries(current).map(([name, value]) => [`data.${name}`, value])),
        updated_timestamp: now,
      },
      $setOnInsert: {
        tag: CARRIER_INVOICE_TAG,
        created_timestamp: now,
        "data.card_no": this.barcode,
        "data.carrier_id": this.carrier._id,
        "data.items": null,
      },
    };
  }
}

function isWholeNumber(number: string): boolean {
  return /^[A-Z]{2}\d{8}$/.test(number);
}

/** The id is made from term and number, so that no repeat, race or crash can store an invoice twice. */
function listingOf(header: CarrierHeader): Listing {
  const number = header.invNum;
  const day = dayIn("Taipei", header.invDate.time);
  // A number that comes already masked could be one of a thousand.
  const more = isWholeNumber(number) ? "" : ` ${day} ${header.invoiceTime} ${header.sellerBan} ${header.amount}`;
  const key = invoiceKey({ number, day }) + more;
  const bytes = createHash("sha256").update(key).digest().subarray(0, 12);
  return { _id: new ObjectId(bytes), key, number, day, header };
}
