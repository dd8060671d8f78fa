import { createHash } from "node:crypto";
import { codeCipher, deriveKey, readSealed } from "../../ministry/card_code.ts";
import { readBarcode } from "../../ministry/typed_barcode.ts";
import { onlyReading } from "../../ministry/typed_text.ts";
import { SetupError } from "../../platform/errors.ts";
import { exactText, type Fields, readFields, readSubmitter, readValue, required } from "./fields.ts";
import type { Submission } from "./submissions.ts";

/** The fields of a run from the form, or those that the preprocessor sealed for a webhook's. */
export async function openCarrierFields(json: string, secretKey: string): Promise<Fields> {
  const text = /^\{"sealed":"([^"]*)"\}$/.exec(json)?.[1];
  if (text === undefined) return readFields(json);
  const sealed = readSealed(text);
  const opened = sealed && (await codeCipher(secretKey).decrypt(sealed));
  if (opened === undefined) throw new SetupError("The preprocessor could not encrypt the request with secret_key.");
  return readFields(opened);
}

export async function readCarrierSubmission(fields: Fields, secretKey: string): Promise<Submission> {
  const barcode = readValue(fields, "card_no", readBarcode, "/ and seven characters, such as /ABC+123");
  const code = required("verification_code", exactText(fields, "verification_code", 200));
  const submitter = readSubmitter(fields, { user_id: "user_id", name: "name", email: "email" });
  // A plain hash would let anyone who reads the database try codes, or secrets, at full speed.
  const salt = createHash("sha256")
    .update(JSON.stringify([barcode, code, submitter.identity]))
    .digest();
  const [identity, card_encrypt] = await Promise.all([deriveKey(secretKey, salt), codeCipher(secretKey).encrypt(code)]);
  return {
    kind: "carrier",
    identity: identity.toString("hex"),
    data: { ...submitter.stored, card_no: barcode, card_encrypt },
    isRepeatOf: (earlier) => onlyReading(readBarcode(earlier.card_no)) === barcode,
    // The owner may have set this code at the ministry since.
    mayChange: { reason: "wrong_verification_code", afterMs: 60_000 },
  };
}
