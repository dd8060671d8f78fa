// Who a record belongs to. Repeats, guesses, caps, lookups and erasure all go by this.

import { narrow, storedText, UNCLEAR } from "../ministry/typed_text.ts";
import { plainPhone } from "../platform/phone.ts";

/** The first of these that a record has says who its person is. */
export const PERSON_FIELDS = ["user_id", "phone", "email", "name"] as const;
export type PersonField = (typeof PERSON_FIELDS)[number];

export interface Personal extends Partial<Record<PersonField, unknown>> {
  /** Erasing gives one person's records a random name in common, so that caps and counts of people hold. */
  fantail?: { erased?: { person: string } };
}

/** The same text for the same person, however they typed it. It holds their details, so it stays in memory. */
export function namedPerson(record: Personal): string | undefined {
  if (record.fantail?.erased) return `erased:${record.fantail.erased.person}`;
  for (const field of PERSON_FIELDS) {
    const detail = plainDetail(field, record[field]);
    if (detail) return `${field}:${detail}`;
  }
  return undefined;
}

/** A record that names nobody is a person of its own. */
export function personOf(record: Personal & { _id: unknown }): string {
  return namedPerson(record) ?? `record:${String(record._id)}`;
}

/** One spelling of a detail, or "" if it tells nobody apart, as "-" or "無" in place of a phone does not. */
export function plainDetail(field: PersonField, value: unknown): string {
  const text = typeof value === "string" ? value : storedText(value);
  if (text === "" || text === UNCLEAR) return "";
  if (field === "user_id") return text.trim();
  if (field === "phone") return plainPhone(text);
  const plain = narrow(text).replace(/\s+/g, "").toLowerCase();
  return (field === "email" ? /.@./ : /[\p{L}\p{N}]/u).test(plain) ? plain : "";
}
