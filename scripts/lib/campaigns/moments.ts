// Deadlines as organisers write them: a day or a time, in Taipei unless a zone is given.
import * as z from "zod";
import { DAY_MS, dayOf, startOfDay } from "../platform/calendar.ts";

const MOMENT =
  /^(\d{4})(?:[-/](\d\d?)[-/](\d\d?)|(\d\d)(\d\d))(?:(?:T| +)([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))? ?(Z|[+-]\d\d:?\d\d)?)?$/i;

/** The first and last millisecond that a day or a time covers. */
export interface Span {
  first: number;
  last: number;
}

export function readMoment(text: string): Span | undefined {
  const [, year, month, date, packedMonth, packedDate, hour, minute, second, zone] =
    MOMENT.exec(text.normalize("NFKC").trim()) ?? [];
  const day = dayOf(Number(year), Number(month ?? packedMonth), Number(date ?? packedDate));
  if (!day) return undefined;
  const midnight = zone ? Date.parse(`${day}T00:00${zone.toUpperCase()}`) : Number(startOfDay("Taipei", day));
  if (Number.isNaN(midnight)) return undefined;
  if (!hour) return { first: midnight, last: midnight + DAY_MS - 1 };
  const first = midnight + Math.round(((Number(hour) * 60 + Number(minute)) * 60 + Number(second ?? 0)) * 1000);
  // "Until 23:59" means until midnight, whereas "until 12:00" means noon sharp.
  if (minute === "59" && !second) return { first, last: first + 59_999 };
  return { first, last: second === "59" ? first + 999 : first };
}

/** An input that `readMoment` can read. */
export function moment(help: string): z.ZodString {
  return z
    .string()
    .trim()
    .refine(readMoment, "must be a real day or time, such as 2027-03-31 or 2027-03-31 18:00")
    .describe(help);
}
