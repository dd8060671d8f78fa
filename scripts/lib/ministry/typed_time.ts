import { DAY_MS, startOfDay, UTC_OFFSET_MS } from "../platform/calendar.ts";
import { readDate } from "./typed_date.ts";
import { readStored, UNCLEAR } from "./typed_text.ts";

const HOUR_MS = 3_600_000;
const SPREADSHEET_EPOCH = startOfDay("Taipei", "1899-12-30").getTime();

/** A time of day with its zone, if any: `下午 3:00:05`, `3:00 p.m.`, `15時00分`, `T15:00:00.5+08:00`. */
const CLOCK = new RegExp(
  /(?<before>上午|早上|凌晨|中午|下午|晚上|\b[ap]m|(?<=\d)t|\bat)?\s*(?<!\d)(?<hour>\d\d?)\s*[:時點]\s*/.source +
    /(?<minute>\d\d?)?(?:\s*[:分]\s*(?:(?<second>\d\d?(?:[.,]\d+)?)\s*秒?)?)?\s*(?<after>[ap]\.?m\b\.?|上午|下午)?/
      .source +
    /\s*(?<zone>(?:gmt|utc)?\s*[+-]\d\d?(?::?\d\d)?(?![\d/-])|z\b|gmt|utc)?\s*(?:\([^)]*\))?/.source,
);
const COMPACT = /^(20\d{6}|1[0-4]\d{5})[t _-]?(\d\d)(\d\d)(\d\d(?:\.\d+)?)?(z|[+-]\d{4})?$/;

/**
 * Every moment, in epoch milliseconds, that a stored time can mean. One without a zone is Taipei's, and a day alone
 * is its start.
 */
export function readTime(value: unknown): number[] {
  if (value instanceof Date) return Number.isNaN(value.getTime()) ? [] : [value.getTime()];
  const readings = readStored(value, (text) => readText(text.trim().toLowerCase()).map(String));
  return [...new Set(readings.map(Number))].filter(Number.isFinite).sort((a, b) => a - b);
}

function readText(typed: string): number[] {
  const bare = typed.replace(/^=?["']|["']$/g, "");
  const number = /^\d+(\.\d+)?$/.test(bare) ? readNumber(Number(bare)) : undefined;
  if (number === undefined) return readWritten(bare);
  // 1121109150000 is a time in the ROC's year 112. As Unix time it would be older than any campaign.
  const asWritten = number < Date.UTC(2015, 0) && COMPACT.test(bare) ? readWritten(bare) : [];
  return asWritten.length > 0 ? asWritten : [number];
}

function readWritten(written: string): number[] {
  const text = written.replace(COMPACT, "$1 $2:$3:$4$5");
  const clock = CLOCK.exec(text);
  const days = readDate(clock ? text.replace(CLOCK, " ") : text);
  if (days.includes(UNCLEAR)) return [];
  const times = clock?.groups ? sinceTaipeiMidnight(clock.groups) : [0];
  return days.flatMap((day) => times.map((time) => startOfDay("Taipei", day).getTime() + time));
}

/** A spreadsheet's day number from 2009 on, or Unix time from 2001 on in seconds or smaller units. */
function readNumber(number: number): number | undefined {
  if (number >= 40_000 && number < 59_000) return SPREADSHEET_EPOCH + Math.round((number * DAY_MS) / 1000) * 1000;
  const perSecond = [1, 1e3, 1e6, 1e9].find((unit) => number >= 1e9 * unit && number < 4e9 * unit);
  return perSecond && Math.round((number * 1000) / perSecond);
}

function sinceTaipeiMidnight(clock: Record<string, string | undefined>): number[] {
  const [hour, minute] = [Number(clock.hour), Number(clock.minute ?? 0)];
  const second = Number(clock.second?.replace(",", ".") ?? 0);
  if (hour > 23 || minute > 59 || second >= 61) return [];
  const rest = minute * 60_000 + Math.round(second * 1000) + UTC_OFFSET_MS.Taipei - zoneMs(clock.zone);
  return hoursOf(hour, `${clock.before ?? ""} ${clock.after ?? ""}`).map((each) => each * HOUR_MS + rest);
}

function hoursOf(hour: number, half: string): number[] {
  if (/上午|早上|凌晨|a\.?m/.test(half)) return hour > 12 ? [] : [hour % 12];
  if (half.includes("晚上") && hour === 12) return [0, 24];
  if (half.includes("中午") && hour >= 11) return [hour];
  return /[中下]午|晚上|p\.?m/.test(half) ? [(hour % 12) + 12] : [hour];
}

function zoneMs(zone: string | undefined): number {
  if (!zone) return UTC_OFFSET_MS.Taipei;
  const [, sign, hours = 0, minutes = 0] = /([+-])(\d\d?):?(\d\d)?$/.exec(zone) ?? [];
  return (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
}
