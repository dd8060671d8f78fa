// Reads what a caller posted. No message repeats a value, so that none ends up in a log.
import { narrow, onlyReading, type Readings } from "../../ministry/typed_text.ts";
import { InputError } from "../../platform/errors.ts";
import { PERSON_FIELDS, type PersonField } from "../../records/person.ts";

/** A left QR code with all its items is under 3,000 characters. */
export const LONGEST_SUBMISSION = 16_000;
const LONGEST_DETAIL = 254;
const MOST_NAMED = 20;
/** What people write in place of an email address, such as 無, - or N/A. */
const PLACEHOLDER = /^([^a-z\d]*|n\/?a|no|none|nil|null|x+|0+)$/i;

export type Fields = Record<string, unknown>;

export class TooLarge extends InputError {}

/** Flows hand the posted fields on as JSON text: in an object, Windmill would replace "$var:…" with a secret. */
export function readFields(json: string, longest = LONGEST_SUBMISSION): Fields {
  if (json.length > longest) throw new TooLarge("body", `is longer than ${longest} characters`);
  try {
    const fields = JSON.parse(json);
    if (typeof fields === "object" && fields !== null && !Array.isArray(fields)) return fields;
  } catch {}
  throw new InputError("body", "must be a JSON object or a form");
}

/** The names of the fields that are not `known`. JSON that is posted as a form arrives as one name, values and all. */
export function unknownFields(fields: Fields, known: readonly string[]): string[] {
  return Object.keys(fields)
    .filter((name) => !known.includes(name) && !name.startsWith("_wm_"))
    .slice(0, MOST_NAMED)
    .map((name) => (/^(?!.*\d{4})[\p{L}\d_[\] -]{1,50}$/u.test(name) ? name : "(not a field's name)"));
}

/** The field exactly as it was sent, or nothing if it is blank. */
export function exactText(fields: Fields, name: string, longest: number): string | undefined {
  const value = fields[name] ?? "";
  if (typeof value !== "string" && typeof value !== "number") throw new InputError(name, "must be text");
  const text = String(value);
  if (text.length > longest) throw new InputError(name, `is longer than ${longest} characters`);
  return text.trim() === "" ? undefined : text.toWellFormed();
}

export function required<Value>(name: string, value: Value | undefined): Value {
  if (value === undefined) throw new InputError(name, "is required");
  return value;
}

/** A value that has exactly one reading. `example` shows the caller what is wanted. */
export function readValue(fields: Fields, name: string, read: (value: unknown) => Readings, example: string): string {
  const readings = read(required(name, exactText(fields, name, 200)));
  const value = onlyReading(readings);
  if (value) return value;
  throw new InputError(
    name,
    `${readings.length > 0 ? "can be read in more than one way" : "is not valid"}; write it as ${example}`,
  );
}

export type Details = Partial<Record<PersonField, string>>;

export function readDetails(fields: Fields): Details {
  const details: Details = {};
  for (const name of PERSON_FIELDS) {
    const text = exactText(fields, name, LONGEST_DETAIL);
    if (text) details[name] = text.trim();
  }
  if (details.email && PLACEHOLDER.test(narrow(details.email))) delete details.email;
  if (details.email && !/^[^\s@]+@[^\s@]+$/.test(narrow(details.email))) {
    throw new InputError("email", "is not an email address");
  }
  return details;
}

/** What can be kept of fields that did not pass, for a sender who cannot be asked again. */
export function asTyped<Name extends string>(fields: Fields, names: readonly Name[]): Partial<Record<Name, string>> {
  const texts = names.map((name) => {
    const value = [fields[name]].flat().filter((part) => typeof part === "string" || typeof part === "number");
    return [name, value.join().trim().slice(0, LONGEST_DETAIL).toWellFormed()];
  });
  return Object.fromEntries(texts.filter(([, text]) => text));
}
