// Opens stored verification codes, and tells a broken record from a wrong secret_key.
import { codeCipher, readSealed } from "../../ministry/card_code.ts";
import type { Carrier } from "../../ministry/client.ts";
import { readBarcode } from "../../ministry/typed_barcode.ts";
import { onlyReading, storedText } from "../../ministry/typed_text.ts";
import { SetupError } from "../../platform/errors.ts";
import type { StoreSettings } from "../../records/invoice_store.resource.ts";
import type { StoredRecord } from "../../records/record.ts";
import type { Store } from "../../records/store.ts";

const SAMPLED_FROM_EACH_END = 25;

export const WRONG_SECRET =
  "secret_key opens none of the stored verification codes that were tried. " +
  "Set it, in the invoice_store resource, to the secret that your intake form encrypts with.";

export function secretKeyOf(settings: Pick<StoreSettings, "secret_key">): string {
  if (settings.secret_key) return settings.secret_key;
  throw new SetupError("Carriers need secret_key in the invoice_store resource.");
}

export function barcodeOf(record: StoredRecord): string | undefined {
  return onlyReading(readBarcode(record.card_no));
}

/** Some of the oldest and newest carriers. Those that fantail stored itself open with any secret_key that it was given. */
export async function sampleCarriers(store: Store, withOwn: boolean): Promise<StoredRecord[]> {
  const filter = {
    ...store.ofKind("carrier"),
    [store.path.card_encrypt]: { $type: ["string", "binData"], $ne: "" },
    ...(!withOwn && { "fantail.submitted": { $exists: false } }),
  };
  const projection = store.project(["card_no", "card_encrypt"]);
  const end = (_id: 1 | -1): Promise<StoredRecord[]> =>
    store.records.find(filter, { projection, sort: { _id }, limit: SAMPLED_FROM_EACH_END }).toArray();
  const records = (await Promise.all([end(1), end(-1)])).flat();
  return [...new Map(records.map((record) => [String(record._id), record])).values()];
}

export class CarrierReader {
  private readonly cipher;
  private readonly proofs = new Map<boolean, Promise<boolean>>();
  private openedForeign = false;

  constructor(private readonly store: Store) {
    this.cipher = codeCipher(secretKeyOf(store.settings));
  }

  /** Throws if a code does not open and no other does. */
  async read(record: StoredRecord): Promise<Carrier | "malformed" | "ambiguous" | "undecryptable"> {
    const { card_no, card_encrypt } = record;
    const barcodes = readBarcode(card_no);
    if (barcodes.length === 0 || storedText(card_encrypt).trim() === "") return "malformed";
    const barcode = onlyReading(barcodes);
    if (!barcode) return "ambiguous";
    if (!readSealed(card_encrypt)) return "undecryptable";
    const code = await this.open(record);
    const isOwn = record.fantail?.submitted === true;
    if (code !== undefined) {
      this.openedForeign ||= !isOwn;
      return { barcode, code };
    }
    if (this.openedForeign || (await this.othersOpen(isOwn))) return "undecryptable";
    throw new SetupError(WRONG_SECRET);
  }

  async open(record: StoredRecord): Promise<string | undefined> {
    const sealed = readSealed(record.card_encrypt);
    return sealed && this.cipher.decrypt(sealed);
  }

  private othersOpen(withOwn: boolean): Promise<boolean> {
    const prove = async (): Promise<boolean> => {
      for (const record of await sampleCarriers(this.store, withOwn)) if (await this.open(record)) return true;
      return this.openedForeign;
    };
    const proof = this.proofs.get(withOwn) ?? prove();
    this.proofs.set(withOwn, proof);
    return proof;
  }
}
