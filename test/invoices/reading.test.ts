import fc from "fast-check";
import { Decimal128, Long } from "mongodb";
import { describe, expect, test } from "vitest";
import { readLeftQr } from "../../scripts/lib/ministry/qr.ts";
import { drawDay, termBefore, termOf } from "../../scripts/lib/ministry/term.ts";
import { readBarcode } from "../../scripts/lib/ministry/typed_barcode.ts";
import { readDate } from "../../scripts/lib/ministry/typed_date.ts";
import { readInvoice, readNumber, readRandom } from "../../scripts/lib/ministry/typed_invoice.ts";
import { UNCLEAR } from "../../scripts/lib/ministry/typed_text.ts";
import { addDays, readIsoDay } from "../../scripts/lib/platform/calendar.ts";
import { InputError } from "../../scripts/lib/platform/errors.ts";
import { hasShared, sharedSample } from "../support/shared.ts";

const SEEDED = { seed: 11204, numRuns: 2000 };
const days = fc.integer({ min: 0, max: 9000 }).map((count) => addDays("2011-01-01", count));
const wide = (text) => text.replace(/[!-~]/g, (mark) => String.fromCharCode(mark.charCodeAt(0) + 0xfee0));
const typing = fc.string({ unit: fc.constantFrom(..."0123456789012 -/.:年月日民國TZ+AB十一"), maxLength: 22 });
const anything = fc.oneof(typing, fc.anything({ withDate: true, withBigInt: true }), fc.string({ unit: "binary" }));

describe("dates", () => {
  test.each(
    [
      ...[
        "20230705",
        "2023-07-05",
        "2023/7/5",
        "2023.07.05",
        " 2023 07 05 ",
        "２０２３／０７／０５",
        "20230705.0",
        "'20230705",
      ],
      ...[
        "1120705",
        "01120705",
        "112/07/05",
        "112.7.5",
        "民國112年7月5日",
        "中華民國 112 年 07 月 05 日",
        "一一二年七月五日",
      ],
      ...[
        "2023年7月5號",
        "2023/07/05(三)",
        "2023-07-05 星期三",
        "2023-07-05 23:59:59",
        "2023/7/5 下午 11:30",
        "2023-07-05T23:30",
        "20230705T233000",
      ],
      ...["2023-07-04T16:00:00.000Z", "2023-07-05T00:00:00Z", "2023-07-05T23:59:00+08:00", "2023-07-05 23:59:00 +0800"],
      ...[
        "Wed Jul 05 2023 00:00:00 GMT+0800 (台北標準時間)",
        "Jul 5, 2023",
        "5th July 2023",
        "23/07/05",
        "2023 0705",
        "20230705123000",
      ],
      ...[
        20230705,
        1120705,
        45112,
        1688486400,
        1688486400000,
        new Date("2023-07-04T16:00:00Z"),
        new Date("2023-07-05"),
      ],
      ...[Long.fromNumber(20230705), new Decimal128("20230705"), [["20230705"]], [["20230705", "2023-07-05"]]],
    ].map((value) => (Array.isArray(value) ? value : [value])),
  )("%o is 5 July 2023", (value) => {
    expect(readDate(value)).toEqual(["2023-07-05"]);
  });

  test.each(["07/05/2023", "07052023", "26/12/20", "2023111", "112年07-08月", "7/5", "2023-07", "date 2023-07-05"])(
    "%s has no single reading, and is not refused",
    (value) => {
      expect(readInvoice({ inv_num: "AB12345678", inv_date: value, random_number: "0123" })).toBe("ambiguous");
    },
  );

  test.each([
    "",
    "yesterday",
    "20231345",
    "2023-02-30",
    "2023-02-30T00:00:00Z",
    "99999999",
    null,
    true,
    {},
    new Date(Number.NaN),
  ])("%o is no date", (value) => expect(readDate(value)).toEqual([]));

  test("a day written year first is read as that day, in every spelling", () => {
    const spelling = fc.record({ roc: fc.boolean(), padded: fc.boolean(), full: fc.boolean() });
    const marks = fc.constantFrom("--", "//", "..", "  ", "年月日", "");
    fc.assert(
      fc.property(days, spelling, marks, (day, { roc, padded, full }, [a = "", b = "", c = ""]) => {
        const [year, month, date] = day.split("-").map(Number);
        const two = (part) => String(part).padStart(padded || a === "" ? 2 : 1, "0");
        const text = `${roc ? year - 1911 : year}${a}${two(month)}${b}${two(date)}${c}`;
        expect(readDate(full ? wide(text) : text)).toEqual([day]);
      }),
      SEEDED,
    );
  });

  test("a day written year last is among the readings, so it is never read as another day alone", () => {
    fc.assert(
      fc.property(days, fc.boolean(), fc.boolean(), (day, dayFirst, shortYear) => {
        const [year, month, date] = day.split("-");
        expect(
          readDate([...(dayFirst ? [date, month] : [month, date]), year.slice(shortYear ? 2 : 0)].join("/")),
        ).toContain(day);
      }),
      SEEDED,
    );
  });

  test("terms and draws", () => {
    expect(["2023-03-01", "2023-04-30", "2023-12-31", "2010-01-01"].map(termOf)).toEqual([
      "11204",
      "11204",
      "11212",
      "09902",
    ]);
    expect(["2023-05-01", "2024-02-29"].map(termBefore)).toEqual(["11204", "11212"]);
    expect(["11204", "11212"].map(drawDay)).toEqual(["2023-05-25", "2024-01-25"]);
  });
});

test.each([
  "AB-12345678",
  "ab 1234 5678",
  "ＡＢ－１２３４５６７８",
  "\ufeffAB12345678\r\n",
  "AB─12345678",
  "AB—12345678",
  "'AB12345678'",
])("%o is an invoice number", (value) => expect(readNumber(value)).toEqual(["AB12345678"]));

test.each(["發票號碼 AB12345678", "11204AB123456780123", "AB12345678, AB12345679"])("%s needs a person", (value) => {
  expect(readNumber(value)).toEqual([UNCLEAR]);
});

test.each(["AB1234567", "AB123456789", "ABC12345678", "1234567890", 12345678, "", null, { $ne: null }])(
  "%o is no invoice number",
  (value) => expect(readNumber(value)).toEqual([]),
);

test("random numbers get their leading zeros back", () => {
  expect([123, "123", "０１２３", " 01 23", "123.0", "'0123"].flatMap(readRandom)).toEqual(Array(6).fill("0123"));
  expect(["12-34", "1,234", "1－2－3－4"].flatMap(readRandom)).toEqual(Array(3).fill("1234"));
  expect(readRandom(0)).toEqual(["0000"]);
  expect(["12345", "", -123, 1.5, "1-2", "1,5", "-1234", null, "abc"].flatMap(readRandom)).toEqual([]);
});

test("mobile barcodes", () => {
  const typed = ["/ABC+123", "/abc+123", "ABC+123", " ／ＡＢＣ＋１２３ ", "/ABC 123", "%2FABC%2B123", "/ABC +123"];
  expect(typed.flatMap(readBarcode)).toEqual(typed.map(() => "/ABC+123"));
  expect(["/ABC123 ", "/ABC+123 "].flatMap(readBarcode)).toEqual(["/ABC123+", "/ABC+123"]);
  expect(["/ABC123", "/ABC+1234", "/ABC_123", "", null].flatMap(readBarcode)).toEqual([]);
});

test("whatever is stored, a reader gives values of the right form or none, and never throws", () => {
  fc.assert(
    fc.property(anything, (value) => {
      const sure = (readings) => readings.filter((reading) => reading !== UNCLEAR);
      for (const day of sure(readDate(value))) expect(readIsoDay(day)).toBe(day);
      for (const number of sure(readNumber(value))) expect(number).toMatch(/^[A-Z]{2}\d{8}$/);
      for (const random of sure(readRandom(value))) expect(random).toMatch(/^[0-9A-Z]{4}$/);
      for (const barcode of readBarcode(value)) expect(barcode).toMatch(/^\/[0-9A-Z+.-]{7}$/);
    }),
    { ...SEEDED, numRuns: 10_000 },
  );
});

describe("left QR codes", () => {
  const CHECK = "abcdefghij+/klmnopqrst==";
  const qr = (number, day, random) =>
    `${number}${Number(day.slice(0, 4)) - 1911}${day.slice(5, 7)}${day.slice(8)}${random}000000430000004600000000` +
    `12345675${CHECK}:**********:1:1:1:茶:2:35`;

  test.skipIf(!hasShared)("the captured ones", () => {
    for (const { left, expect: wanted } of JSON.parse(sharedSample("mof/qr-left.json"))) {
      expect(readLeftQr(left)).toEqual({
        invoice: { number: wanted.invNum, day: wanted.invDate.replaceAll("/", "-"), random: wanted.randomNumber },
        proof: { encrypt: wanted.encrypt, seller_id: wanted.sellerID },
      });
    }
  });

  test("are read behind a scanner's junk, and with + turned into a space", () => {
    const junk = fc.constantFrom("", "\ufeff", "]Q1", "\u0002\r\n", "ZZ");
    fc.assert(
      fc.property(
        fc.stringMatching(/^[A-Z]{2}\d{8}$/),
        days,
        fc.stringMatching(/^\d{4}$/),
        junk,
        (number, day, random, start) => {
          expect(readLeftQr(start + qr(number, day, random).replace("+", " "))).toEqual({
            invoice: { number, day, random },
            proof: { encrypt: CHECK, seller_id: "12345675" },
          });
        },
      ),
      SEEDED,
    );
  });

  test("a damaged one gives an invoice with a real date, or an error that names the field", () => {
    const whole = qr("AB12345678", "2023-07-05", "0123");
    fc.assert(
      fc.property(fc.nat(whole.length), fc.nat(3), typing, (at, cut, put) => {
        let day: string;
        try {
          day = readLeftQr(whole.slice(0, at) + put.slice(0, 3) + whole.slice(at + cut)).invoice.day;
        } catch (error) {
          expect([error instanceof InputError, error.field]).toEqual([true, "qr"]);
          return;
        }
        expect(readIsoDay(day)).toBe(day);
      }),
      SEEDED,
    );
  });

  test("the right-hand code is named as such", () => {
    expect(() => readLeftQr("**茶:2:35")).toThrow("qr: is the right-hand code");
  });
});
