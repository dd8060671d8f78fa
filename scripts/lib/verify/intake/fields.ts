// Reads what a caller posted. No message repeats a value, so that none ends up in a log.
import { narrow, onlyReading, type Readings } from "../../ministry/typed_text.ts";
import { InputError } from "../../platform/errors.ts";

/** A left QR code with all its items is under 3,000 characters. */
export const LONGEST_SUBMISSION = 16_000;

export type Fields = Record<string, unknown>;

export class TooLarge extends InputError {
  constructor() {
    super("body", `is longer than ${LONGEST_SUBMISSION} characters`);
  }
}

/** Flows hand the posted fields on as JSON text: in an object, Windmill would replace "$var:…" with a secret. */
export function readFields(json: string): Fields {
  if (json.length > LONGEST_SUBMISSION) throw new TooLarge();
  try {
    const fields = JSON.parse(json);
    if (typeof fields === "object" && fields !== null && !Array.isArray(fields)) return fields;
  } catch {}
  throw new InputError("body", "must be a JSON object or a form");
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

export interface Submitter {
  stored: Record<string, string>;
  /** The same for the same person, however they type it. */
  identity: string;
}

/** `names` maps each posted field to its name in the record. */
export function readSubmitter(fields: Fields, names: Record<string, string>): Submitter {
  const posted = Object.entries(names).map(
    ([name, stored]) => [stored, exactText(fields, name, 254)?.trim() ?? ""] as const,
  );
  const stored = Object.fromEntries(posted);
  if (stored.email && !/^[^\s@]+@[^\s@]+$/.test(narrow(stored.email)))
    throw new InputError("email", "is not an email address");
  const plain = posted.map(([name, text]) => {
    if (name === "phone")
      return narrow(text)
        .replace(/[\s().-]/g, "")
        .replace(/^\+8860?/, "0");
    return name === "user_id" ? text : narrow(text).replace(/\s+/g, " ").toLowerCase();
  });
  return { stored, identity: JSON.stringify(plain) };
}
