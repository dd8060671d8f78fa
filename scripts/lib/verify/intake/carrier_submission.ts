import { createHash } from "node:crypto";
import { codeCipher, deriveKey, readSealed } from "../../ministry/card_code.ts";
import { readBarcode } from "../../ministry/typed_barcode.ts";
import { onlyReading } from "../../ministry/typed_text.ts";
import { ensureIndexes, type Indexes } from "../../records/indexes.ts";
import { namedPerson, PERSON_FIELDS } from "../../records/person.ts";
import type { StoredRecord } from "../../records/record.ts";
import type { Store } from "../../records/store.ts";
import { asTyped, type Details, exactText, type Fields, readDetails, readValue, required } from "./fields.ts";
import { isSamePerson, KEY, keyOf, type Submission, whole } from "./submissions.ts";

export const CARRIER_FIELDS = ["card_no", "verification_code", ...PERSON_FIELDS];

const BARCODE_INDEX: Indexes = (path) => [{ name: "fantail_barcode", key: { [path.card_no]: 1 }, sparse: true }];

interface TypedCarrier {
  barcode: string;
  code: string;
  details: Details;
}

export function readCarrier(fields: Fields): TypedCarrier {
  return {
    barcode: readValue(fields, "card_no", readBarcode, "/ and seven characters, such as /ABC+123"),
    code: required("verification_code", exactText(fields, "verification_code", 200)),
    details: readDetails(fields),
  };
}

/** A carrier that did not pass. Its check then says why, as for a team's own form. */
export function carrierAsTyped(fields: Fields): TypedCarrier {
  const { card_no = "", verification_code = "" } = asTyped(fields, ["card_no", "verification_code"]);
  return { barcode: barcodeIn(card_no), code: verification_code, details: asTyped(fields, PERSON_FIELDS) };
}

function barcodeIn(value: unknown): string {
  return onlyReading(readBarcode(value)) ?? String(value);
}

export async function carrierSubmission({ barcode, code, details }: TypedCarrier, secret: string): Promise<Submission> {
  const cipher = codeCipher(secret);
  // A plain hash would let anyone who reads the database try codes, or secrets, at full speed.
  const salt = createHash("sha256")
    .update(JSON.stringify([barcode, code, namedPerson(details)]))
    .digest();
  const [identity, card_encrypt] = await Promise.all([deriveKey(secret, salt), code && cipher.encrypt(code)]);
  return {
    kind: "carrier",
    key: keyOf(identity.toString("hex")),
    fields: { ...details, card_no: barcode, card_encrypt },
    async isRepeatOf(earlier) {
      if (barcodeIn(earlier.card_no) !== barcode || !isSamePerson(earlier, details, "phone")) return false;
      const sealed = readSealed(earlier.card_encrypt);
      return (sealed ? await cipher.decrypt(sealed) : "") === code;
    },
  };
}

/** The barcode's records that have no key to be found by. */
export async function carriersAlike(store: Store, barcode: string): Promise<StoredRecord[]> {
  await ensureIndexes(store, BARCODE_INDEX);
  const filter = { ...store.ofKind("carrier"), [store.path.card_no]: barcode, [KEY]: { $exists: false } };
  return store.records.find(filter, whole(store)).toArray();
}
