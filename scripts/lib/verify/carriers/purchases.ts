// The invoices that came from carriers, as they are stored in the team's collection under a tag of their own.

import type { Collection, Document, ObjectId } from "mongodb";
import type { Receipt, ReceiptItem } from "../../ministry/receipt.ts";
import { isVoidStatus } from "../../ministry/replies.ts";
import { inChunks } from "../../mongo/bulk.ts";
import { readIsoDay } from "../../platform/calendar.ts";
import type { Indexes } from "../../records/indexes.ts";
import type { Purchase } from "../../records/purchase.ts";
import type { Store } from "../../records/store.ts";

export const SYNCED_TAG = "invoice_carrier";
const READ_AT_ONCE = 1000;

/** fantail alone writes these documents, so `fields` moves only their tag and times. */
export interface SyncedInvoice {
  _id: ObjectId;
  data: Omit<Receipt, "items"> & {
    /** Its last three digits are "***" if it was donated. */
    invNum: string;
    invDate: string;
    invPeriod: string;
    invStatus: string;
    donated: boolean;
    business_buyer?: boolean;
    card_no: string;
    carrier_id: ObjectId;
    /** Null until they have been read. */
    items: ReceiptItem[] | null;
  };
}

export interface SyncedPurchase {
  id: ObjectId;
  /** The id of the carrier's record. */
  binding: ObjectId;
  /** Its `items` are empty until they have been read. */
  purchase: Purchase;
  state: "valid" | "voided" | "other";
  donated: boolean;
}

export const SYNCED_INDEX: Indexes = () => [
  {
    name: "fantail_synced",
    key: { "data.carrier_id": 1, "data.invDate": 1 },
    partialFilterExpression: { "data.carrier_id": { $exists: true } },
  },
];

export function syncedIn(store: Store): Collection<SyncedInvoice> {
  return store.records as unknown as Collection<SyncedInvoice>;
}

/** Matches the synced invoices of these carriers' records, or of all. */
export function syncedBy(store: Store, bindings?: ObjectId[]): Document {
  return {
    "data.carrier_id": { $exists: true, ...(bindings && { $in: bindings }) },
    [store.path.tag || "tag"]: SYNCED_TAG,
  };
}

/** In chunks. */
export async function* syncedPurchases(store: Store, bindings?: ObjectId[]): AsyncGenerator<SyncedPurchase[]> {
  const found = syncedIn(store).find(syncedBy(store, bindings), { batchSize: READ_AT_ONCE });
  for await (const synced of inChunks(found, READ_AT_ONCE)) yield synced.map(purchaseOf);
}

function purchaseOf({ _id, data }: SyncedInvoice): SyncedPurchase {
  const { seller_name, seller_ban, seller_address, time, currency, total, items, invStatus } = data;
  const receipt = { seller_name, seller_ban, seller_address, time, currency, total, items: items ?? [] };
  const isValid = invStatus === "已確認" && !data.business_buyer;
  return {
    id: _id,
    binding: data.carrier_id,
    purchase: { invoice: data.invPeriod + data.invNum, day: readIsoDay(data.invDate) ?? "", ...receipt },
    state: isValid ? "valid" : isVoidStatus(invStatus) ? "voided" : "other",
    donated: data.donated,
  };
}
