import fc from "fast-check";
import { expect, test } from "vitest";
import { maskEmail, maskedContact, maskName, maskPhone } from "../../scripts/lib/platform/masking.ts";

test.each([
  [maskName, "王小明", "王○明"],
  [maskName, " 王　小 明 ", "王○明"],
  [maskName, "王明", "王○"],
  [maskName, "歐陽小明", "歐○○明"],
  [maskName, "𠮷小𩸽", "𠮷○𩸽"],
  [maskName, "明", "○"],
  [maskName, "Ａｍｙ Lin", "A*** L***"],
  [maskName, "王小明0912345678", "王○明 0***"],
  [maskName, { first: "Amy" }, "***"],
  [maskPhone, "0912345678", "0912***678"],
  [maskPhone, "+886 912-345-678", "0912***678"],
  [maskPhone, "０９１２３４５６７８", "0912***678"],
  [maskPhone, 912345678, "0912***678"],
  [maskPhone, "(02) 2345-6789", "***789"],
  [maskPhone, "12345", "***"],
  [maskEmail, "amy.lin@example.com", "a***@example.com"],
  [maskEmail, "a@example.com", "***@example.com"],
  [maskEmail, "amy@example.com, lin@example.com", "***"],
])("%o of %j is %s", (mask, value, masked) => {
  expect(mask(value)).toBe(masked);
});

test("details that are not there stay empty", () => {
  expect(maskedContact({ name: null, phone: " " })).toEqual({ name: "", phone: "", email: "" });
});

test("a phone number is hidden in whichever field it was typed, with whatever around it", () => {
  const around = fc.string({ unit: "grapheme", maxLength: 8 });
  fc.assert(
    fc.property(around, fc.stringMatching(/^09\d{8}$/), around, (before, phone, after) => {
      const typed = before + phone + after;
      expect(JSON.stringify(maskedContact({ name: typed, phone: typed, email: typed }))).not.toContain(phone.slice(2));
    }),
    { seed: 1 },
  );
});
