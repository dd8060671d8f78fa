import { addDays, dayIn, dayOf } from "../platform/calendar.ts";
import { memoize } from "../platform/memoize.ts";
import { ROC_OFFSET } from "./term.ts";
import { type Readings, readStored, UNCLEAR } from "./typed_text.ts";

/** A short year counts only if it falls where e-invoices exist, which keeps 23/07/05 from being 2005. */
const SHORT_YEARS = { from: 2010, to: 2060 };
const MONTH_NAMES = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const CHINESE_DIGITS = "〇一二三四五六七八九";
const ZONED_TIME = /\d:\d\d(:\d\d(\.\d+)?)?\s*(z|(gmt|utc)?[+-]\d\d:?\d\d|gmt|utc)\s*(\(.*\))?$/i;
const TIME_OF_DAY = /(t|\s|上午|下午)\s*\d{1,2}:\d\d(:\d\d(\.\d+)?)?\s*([ap]m)?|(?<=^\d{8})t\d{4}(\d\d)?$/;
const WEEKDAY = /\(.{1,4}\)|(星期|週|周)[一二三四五六日天]|\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*/g;

/** The Taipei days that a stored invoice date can mean. */
export function readDate(value: unknown): Readings {
  return readStored(value, readRemembered);
}

const readRemembered = memoize(
  (text: string): Readings => [...new Set(readText(text.trim()).filter((day) => day !== undefined))],
);

type Candidates = (string | undefined)[];

function readText(typed: string): Candidates {
  if (/^\d+$/.test(typed)) return readDigits(typed);
  if (ZONED_TIME.test(typed)) return readMoment(typed);
  const text = withArabicDigits(typed.toLowerCase().replace(WEEKDAY, " ").replace(TIME_OF_DAY, " "))
    .replace(/中華民國|民國|西元|公元|\broc\b|上午|下午|["']/g, " ")
    .replace(/(?<=\d)(st|nd|rd|th)\b/, "")
    .trim()
    .replace(/^(\d{5,})\.0+$/, "$1");
  // Receipts print their term, 112年07-08月, larger than their date.
  if (/\d\s*[-~、/]\s*\d+\s*月/.test(text) && !/[日號]/.test(text)) return [UNCLEAR];
  const parts = text.split(/[\s\-/.,_\\年月日號、。]+/).filter(Boolean);
  const monthAt = parts.findIndex((part) => /^[a-z]{3,9}$/.test(part) && MONTH_NAMES.includes(part.slice(0, 3)));
  const numbers = parts.filter((_, index) => index !== monthAt);
  if (!numbers.every((part) => /^\d+$/.test(part))) return /\d{3,4}\D\d\d?\D\d/.test(text) ? [UNCLEAR] : [];
  if (monthAt < 0) return readParts(numbers);
  const month = String(MONTH_NAMES.indexOf(parts[monthAt]?.slice(0, 3) ?? "") + 1);
  const [first = "", second = ""] = numbers;
  return numbers.length === 2 ? [dayFrom(first, month, second), dayFrom(second, month, first)] : [UNCLEAR];
}

function readMoment(text: string): Candidates {
  // Date.parse would roll 30 February over into March.
  const iso = /^(\d{4})[-/](\d\d?)[-/](\d\d?)/.exec(text);
  if (iso && !dayFrom(iso[1] ?? "", iso[2] ?? "", iso[3] ?? "")) return [];
  const time = iso || /[a-z]{3} \d/i.test(text) ? Date.parse(text) : Number.NaN;
  return [time > 0 && time < Date.UTC(9999, 0) ? dayIn("Taipei", time) : UNCLEAR];
}

function readParts(parts: string[]): Candidates {
  const [first = "", second = "", third = ""] = parts;
  if (parts.length === 1) return readDigits(first);
  if (parts.length === 2) {
    const joined = first.length >= 3 && first.length + second.length >= 7 ? readDigits(first + second) : [];
    return joined.some(Boolean) ? joined : [UNCLEAR];
  }
  if (parts.length !== 3) return parts.length === 0 ? [] : [UNCLEAR];
  return [dayFrom(first, second, third), dayFrom(third, first, second), dayFrom(third, second, first)];
}

function readDigits(digits: string): Candidates {
  const cut = (...widths: [number, number]): [string, string, string] => [
    digits.slice(0, widths[0]),
    digits.slice(widths[0], widths[0] + widths[1]),
    digits.slice(widths[0] + widths[1]),
  ];
  switch (digits.length) {
    case 5:
      // A spreadsheet's day number, from 2009 on.
      return [Number(digits) >= 40_000 && Number(digits) < 59_000 ? addDays("1899-12-30", Number(digits)) : undefined];
    case 6:
      return [...readParts(cut(2, 2)), dayFrom(...cut(4, 1)), dayFrom(...cut(3, 1)), dayFrom(...cut(3, 2))];
    case 7:
      return [dayFrom(...cut(3, 2)), dayFrom(...cut(4, 1)), dayFrom(...cut(4, 2))];
    case 8: {
      const yearFirst = dayFrom(...cut(4, 2));
      return yearFirst ? [yearFirst] : readParts(cut(2, 2));
    }
    case 10:
    case 13: {
      // Unix time, unless it starts as a date does.
      const time = Number(digits) * (digits.length === 10 ? 1000 : 1);
      return [digits.startsWith("1") && time >= Date.UTC(SHORT_YEARS.from, 0) ? dayIn("Taipei", time) : UNCLEAR];
    }
    case 12:
    case 14:
      return [dayFrom(digits.slice(0, 4), digits.slice(4, 6), digits.slice(6, 8))];
    default:
      return [];
  }
}

function dayFrom(year: string, month: string, date: string): string | undefined {
  if (month.length > 2 || date.length > 2 || year.length < 2 || year.length > 4) return undefined;
  const written = Number(year);
  if (written > ROC_OFFSET) return dayOf(written, Number(month), Number(date));
  const meant = written >= 99 ? written + ROC_OFFSET : written + 2000;
  return meant >= SHORT_YEARS.from && meant <= SHORT_YEARS.to ? dayOf(meant, Number(month), Number(date)) : undefined;
}

/** 一一二年七月二十五日 becomes 112年7月25日. */
function withArabicDigits(text: string): string {
  return text
    .replace(/[零○]/g, "〇")
    .replace(/[〇一二三四五六七八九]/g, (digit) => String(CHINESE_DIGITS.indexOf(digit)))
    .replace(/(\d?)十(\d?)/g, (_, tens: string, ones: string) => (tens || "1") + (ones || "0"))
    .replace(/(\d)百(\d\d?)/, (_, hundreds: string, rest: string) => hundreds + rest.padStart(2, "0"));
}
