// Several people can bind one barcode. Its invoices go to the oldest binding alone.
import { idText } from "../../mongo/ids.ts";
import { byAge } from "../../records/age.ts";
import type { RecordContext } from "../../records/context.ts";
import type { StoredRecord } from "../../records/record.ts";
import { barcodeOf, type CarrierReader } from "./codes.ts";

/** The bound records of each barcode that has several, oldest first. No index finds every spelling of a barcode. */
export async function sharedBarcodes(
  context: RecordContext,
  reader: CarrierReader,
): Promise<Map<string, StoredRecord[]>> {
  const { store, members } = context;
  const byBarcode = new Map<string, StoredRecord[]>();
  const projection = store.project(["card_no", "card_encrypt", "created"]);
  for await (const record of store.records.find(members, { projection, batchSize: 5000 })) {
    const barcode = barcodeOf(record);
    if (barcode) byBarcode.get(barcode)?.push(record) ?? byBarcode.set(barcode, [record]);
  }
  const shared = new Map<string, StoredRecord[]>();
  for (const [barcode, records] of byBarcode) {
    if (records.length === 1) continue;
    records.sort(byAge);
    // One whose code does not open can never be synced, and must not keep the others from it.
    while (records[0] && (await reader.open(records[0])) === undefined) records.shift();
    shared.set(barcode, records);
  }
  return shared;
}

export function isOldest(record: StoredRecord, bindings: StoredRecord[] = []): boolean {
  return idText((bindings[0] ?? record)._id) === idText(record._id);
}
