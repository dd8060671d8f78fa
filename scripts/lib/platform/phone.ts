/** A Taiwanese number in its national form, also if a number field has dropped its "+" or its 0. Others keep their digits. */
export function plainPhone(text: string): string {
  if (/^09\d{8}$/.test(text)) return text;
  const digits = text.normalize("NFKC").replace(/\D/g, "");
  return digits.length < 6 ? "" : digits.replace(/^(?:00)?8860?(?=\d{8})|^(?=9\d{8}$)/, "0");
}

/** The digits that `plainPhone` turns into this number. */
export function phoneForms(plain: string): string[] {
  if (!plain.startsWith("0")) return [plain];
  return ["0", "", "886", "8860", "00886", "008860"].map((prefix) => prefix + plain.slice(1));
}
