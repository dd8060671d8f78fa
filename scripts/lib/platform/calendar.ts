// Calendar days as `YYYY-MM-DD` text, which sorts as it should. Nothing here reads the machine's time zone.
import { memoize } from "./memoize.ts";

export const DAY_MS = 86_400_000;

/** Neither city has daylight saving time. */
export const UTC_OFFSET_MS = { Taipei: 8 * 3_600_000, Seoul: 9 * 3_600_000 };

const dayNumbered = memoize((daysSince1970: number) => new Date(daysSince1970 * DAY_MS).toISOString().slice(0, 10));

export function dayIn(city: keyof typeof UTC_OFFSET_MS, time: Date | number): string {
  return dayNumbered(Math.floor((Number(time) + UTC_OFFSET_MS[city]) / DAY_MS));
}

/** The moment at which a day begins in a city. */
export function startOfDay(city: keyof typeof UTC_OFFSET_MS, day: string): Date {
  return new Date(Date.parse(day) - UTC_OFFSET_MS[city]);
}

export function addDays(day: string, days: number): string {
  return dayNumbered(Date.parse(day) / DAY_MS + days);
}

/** The day with these parts, if the calendar has it. */
export function dayOf(year: number, month: number, date: number): string | undefined {
  const time = new Date(Date.UTC(year, month - 1, date));
  const exists = time.getUTCFullYear() === year && time.getUTCMonth() === month - 1 && time.getUTCDate() === date;
  return exists && year >= 1000 && year <= 9999 ? time.toISOString().slice(0, 10) : undefined;
}

/** Reads `YYYY-MM-DD` or `YYYYMMDD`. */
export const readIsoDay = memoize((text: string): string | undefined => {
  const parts = /^(\d{4})(-?)(\d\d)\2(\d\d)$/.exec(text.normalize("NFKC").trim());
  return parts ? dayOf(Number(parts[1]), Number(parts[3]), Number(parts[4])) : undefined;
});

export function compactDay(day: string): string {
  return day.replaceAll("-", "");
}
