// Contact details as a published winners' list shows them: enough for their owner to recognise, too little to reach them.
import { plainPhone } from "./phone.ts";

const EAST_ASIAN = "\\p{Script=Han}\\p{Script=Hangul}\\p{Script=Hiragana}\\p{Script=Katakana}";
const NAME_PART = new RegExp(`([${EAST_ASIAN}][${EAST_ASIAN} ]*)|[^${EAST_ASIAN} ]+`, "gu");
const LONGEST_NAME = 40;

export type Contact = Record<"name" | "phone" | "email", string>;

export function maskedContact({ name, phone, email }: Partial<Record<keyof Contact, unknown>>): Contact {
  return { name: maskName(name), phone: maskPhone(phone), email: maskEmail(email) };
}

/** 王小明 gives 王○明, 王明 gives 王○, and Amy Lin gives A*** L***. */
export function maskName(name: unknown): string {
  const parts = [...textOf(name).slice(0, LONGEST_NAME).toWellFormed().matchAll(NAME_PART)];
  return parts
    .map(([part, isEastAsian]) => {
      const letters = [...part.replaceAll(" ", "")];
      if (letters.length === 1) return isEastAsian ? "○" : "***";
      if (!isEastAsian) return `${letters[0]}***`;
      return letters.length === 2 ? `${letters[0]}○` : letters[0] + "○".repeat(letters.length - 2) + letters.at(-1);
    })
    .join(" ");
}

/** A Taiwanese mobile number gives 0912***678 however it is written. Any other shows its last three digits at most. */
export function maskPhone(phone: unknown): string {
  const text = textOf(phone);
  const digits = plainPhone(text);
  if (/^09\d{8}$/.test(digits)) return `${digits.slice(0, 4)}***${digits.slice(-3)}`;
  return text && `***${digits.length >= 8 ? digits.slice(-3) : ""}`;
}

/** Shows the last two characters of a member id that is long enough to keep its secret. */
export function maskUserId(id: string): string {
  return id && `***${id.length > 5 ? id.slice(-2) : ""}`;
}

/** amy@example.com gives a***@example.com. */
export function maskEmail(email: unknown): string {
  const text = textOf(email);
  const parts = /^([^@\s])([^@\s]*)(@[\w.-]{1,80})$/u.exec(text);
  if (!parts) return text && "***";
  return `${parts[2] ? parts[1] : ""}***${parts[3]}`;
}

/** A form may have stored anything, such as a phone as a number. Of other values, nothing is shown. */
function textOf(value: unknown): string {
  if (value === null || value === undefined) return "";
  if (typeof value !== "string" && typeof value !== "number") return "*";
  return String(value).normalize("NFKC").replace(/\s+/g, " ").trim();
}
