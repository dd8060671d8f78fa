// Finds records by a detail of their person, however it was typed when they were stored.
import type { Document } from "mongodb";
import * as z from "zod";
import { InputError } from "../../platform/errors.ts";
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
  return [record[field]].flat().some((stored) => plainDetail(field, stored) === plainDetail(field, typed));
}

export async function recordsWith(store: Store, field: ContactField, typed: string): Promise<StoredRecord[]> {
  const filter = { [store.path[field]]: { $in: spellingsOf(field, typed) } };
  const options: Document = { collation: ANY_SPELLING, projection: workingFields(store, "history.entries") };
  const found = await store.records.find(filter, options).toArray();
  return found.filter((record) => store.kindOf(record) && hasDetail(record, field, typed));
}

/** Those that the collation does not take for one another. */
function spellingsOf(field: ContactField, typed: string): unknown[] {
  const plain = plainDetail(field, typed);
  if (!plain) throw new InputError(field, `is not ${field === "email" ? "an email address" : "a phone number"}`);
  if (field === "email") return [plain];
  const national = plain.slice(1);
  const forms =
    field === "phone" && plain.startsWith("0")
      ? [plain, national, ...["886", "8860", "00886", "008860"].map((prefix) => prefix + national)]
      : [plain];
  const numbers = forms.filter((form) => /^[1-9]\d{0,14}$|^0$/.test(form)).map(Number);
  return [typed, ...forms, ...(field === "phone" ? forms.flatMap((form) => [`+${form}`, `=${form}`]) : []), ...numbers];
}
