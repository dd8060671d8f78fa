// Finds records by a detail of their person, however it was typed when they were stored.
import { type Document, Long, ObjectId, UUID } from "mongodb";
import * as z from "zod";
import { inChunks } from "../../mongo/bulk.ts";
import { idText } from "../../mongo/ids.ts";
import { InputError } from "../../platform/errors.ts";
import { phoneForms } from "../../platform/phone.ts";
import { ANY_SPELLING, ensureIndexes, type Indexes } from "../../records/indexes.ts";
import { plainDetail } from "../../records/person.ts";
import type { StoredRecord } from "../../records/record.ts";
import { type Store, workingFields } from "../../records/store.ts";

export const CONTACT_FIELDS = ["user_id", "phone", "email"] as const;
export type ContactField = (typeof CONTACT_FIELDS)[number];

const detail = (help: string): z.ZodOptional<z.ZodString> => z.string().trim().max(254).optional().describe(help);

export const contactInputs = {
  user_id: detail("The shopper's id in your own system, exactly."),
  phone: detail("Their phone number, in any spelling."),
  email: detail("Their email address."),
};

/** Made by the first lookup, so that a team that never looks anyone up does not pay for them. */
const CONTACT_INDEXES: Indexes = (path) =>
  CONTACT_FIELDS.map((field) => ({ name: `fantail_${field}`, key: { [path[field]]: 1 }, collation: ANY_SPELLING }));

export function ensureContactIndexes(store: Store): Promise<boolean> {
  return ensureIndexes(store, CONTACT_INDEXES);
}

/** The collation finds more than was asked for: to it, a.b@example.com is ab@example.com. */
export function hasDetail(record: StoredRecord, field: ContactField, typed: string): boolean {
  const stored = record[field];
  const values = Array.isArray(stored) ? [stored, ...stored] : [stored];
  return values.some((value) => plainDetail(field, value) === plainDetail(field, typed));
}

/** By the index, which finds every usual spelling. */
export async function recordsWith(store: Store, field: ContactField, typed: string): Promise<StoredRecord[]> {
  const filter = { $or: conditionsFor(field, typed).map((condition) => ({ [store.path[field]]: condition })) };
  const options: Document = { collation: ANY_SPELLING, projection: workingFields(store, "history.entries") };
  const found = await store.records.find(filter, options).toArray();
  return found.filter((record) => store.kindOf(record) && hasDetail(record, field, typed));
}

/** Stored values that the index is sure to find. */
const USUAL = { user_id: /^[!-~]*$/, phone: /^(09\d{8})?$/, email: /^[!-~]*$/ };

/** For an erasure, which may miss nothing: no index knows every spelling, so all unusual values are read too. */
export async function everyRecordWith(store: Store, field: ContactField, typed: string): Promise<StoredRecord[]> {
  const found = new Map((await recordsWith(store, field, typed)).map((record) => [idText(record._id), record]));
  const path = store.path[field];
  const unusual = { $or: [{ [path]: { $ne: null, $not: USUAL[field] } }, { [path]: { $type: "array" } }] };
  const projection = store.project(["tag", ...CONTACT_FIELDS]);
  for await (const records of inChunks(store.records.find(unusual, { projection, batchSize: 2000 }), 2000)) {
    for (const record of records) {
      if (store.kindOf(record) && hasDetail(record, field, typed)) found.set(idText(record._id), record);
    }
  }
  return [...found.values()];
}

/** The spellings and types that the collation does not take for one another. */
function conditionsFor(field: ContactField, typed: string): Document[] {
  const plain = plainDetail(field, typed);
  if (!plain) throw new InputError(field, `is not ${field === "email" ? "an email address" : "a phone number"}`);
  if (field === "email") return [{ $eq: plain }];
  if (field === "user_id") {
    const ids = [ObjectId, UUID].flatMap((Id) => (Id.isValid(plain) ? [new Id(plain)] : []));
    return [{ $in: [plain, ...asNumber(plain), ...ids] }];
  }
  const forms = phoneForms(plain);
  // A note may follow the number, or come before it. U+FFFF sorts last, and letters sort after digits.
  const starts = forms.flatMap((form) => [form, `+${form}`, `=${form}`]);
  return [
    { $in: [typed, ...forms.flatMap(asNumber)] },
    ...starts.map((start) => ({ $gte: start, $lt: `${start}\uffff` })),
    { $gte: "a" },
  ];
}

function asNumber(text: string): Long[] {
  return /^(-?[1-9]\d{0,18}|0)$/.test(text) ? [Long.fromString(text)] : [];
}
