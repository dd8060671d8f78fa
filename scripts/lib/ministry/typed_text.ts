/** No value of an invoice or a carrier is this long, however it is padded. */
const LONGEST_VALUE = 200;

/** Every way to read a stored value. None: it cannot be what it should be. Several: it is ambiguous. */
export type Readings = string[];

/** Stands for a reading that a person could find and fantail cannot, such as the day of a date that has none. */
export const UNCLEAR = "?";

/** Reads a value that a form stored as text, as a number, or as a list because the field was posted as one. */
export function readStored(value: unknown, readText: (text: string) => Readings): Readings {
  if (Array.isArray(value)) {
    return [...new Set(value.slice(0, 10).flatMap((item) => (Array.isArray(item) ? [] : readStored(item, readText))))];
  }
  const text = textOf(value);
  return text === undefined || text.length > LONGEST_VALUE ? [] : readText(narrow(text));
}

export function onlyReading(readings: Readings): string | undefined {
  return readings.length === 1 && readings[0] !== UNCLEAR ? readings[0] : undefined;
}

/** Full-width forms become ASCII, invisible marks go, and every kind of dash becomes "-". */
export function narrow(text: string): string {
  if (/^[ -~]*$/.test(text)) return text;
  return text
    .replace(/\p{Cf}/gu, "")
    .normalize("NFKC")
    .replace(/[\p{Pd}−─ー]/gu, "-");
}

/** Text as it is compared: without case, width, spaces or invisible marks. */
export function folded(text: string): string {
  return text
    .normalize("NFKC")
    .replace(/[\s\p{Cf}]/gu, "")
    .toLowerCase();
}

/** `String` for a stored value, which may be an object with a key named toString. */
export function storedText(value: unknown): string {
  return [value ?? []]
    .flat()
    .map((item) => textOf(item) ?? UNCLEAR)
    .join();
}

function textOf(value: unknown): string | undefined {
  if (typeof value === "string") return value;
  if (typeof value === "number" || typeof value === "bigint") return String(value);
  if (value instanceof Date) return Number.isNaN(value.getTime()) ? undefined : value.toISOString();
  const bsonType = typeof value === "object" && value !== null ? Reflect.get(value, "_bsontype") : undefined;
  const isBsonText = typeof bsonType === "string" && Object.getPrototypeOf(value) !== Object.prototype;
  return isBsonText ? String(value) : undefined;
}
