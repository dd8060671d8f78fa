import { DAY_MS } from "../../platform/calendar.ts";
import { InputError } from "../../platform/errors.ts";
import { shifted, timeAt, timeOf } from "../../platform/time.ts";
import { DATE_LENGTH, type Step } from "./run_date.ts";

/** More than a year of hours. */
export const MOST_DATES = 10_000;

const HOUR_MS = 3_600_000;

/** Every date from the start of `from` to the end of `to`, both included. */
export function datesBetween(from: string, to: string, step: Step): string[] {
  for (const [field, date] of Object.entries({ from, to })) {
    if (date.length > DATE_LENGTH.hour) throw new InputError(field, "must be written without a UTC offset");
    if (step === "day" && date.length === DATE_LENGTH.hour) {
      throw new InputError(field, `${date} is an hour, but step is day`);
    }
  }
  const [first, last] = [timeOf(from, "UTC").at, endOf(to) - HOUR_MS];
  if (first > last) throw new InputError("from", `${from} is after to, ${to}`);

  const dateAt = (at: number): string => new Date(at).toISOString().slice(0, DATE_LENGTH[step]);
  const dates: string[] = [];
  for (
    let at = first;
    at <= last;
    at = step === "month" ? endOf(dateAt(at)) : at + (step === "day" ? DAY_MS : HOUR_MS)
  ) {
    if (dates.push(dateAt(at)) > MOST_DATES) {
      throw new InputError("to", `a backfill takes ${MOST_DATES.toLocaleString("en-US")} ${step}s at most`);
    }
  }
  return dates;
}

/** No schedule ran in the hour that a zone's clocks jump over. */
export function isSkippedByClocks(date: string, timezone: string): boolean {
  return date.length === DATE_LENGTH.hour && timeAt(timeOf(date, timezone).at, timezone).hour !== date;
}

function endOf(date: string): number {
  const length = date.length === DATE_LENGTH.month ? "1mo" : date.length === DATE_LENGTH.day ? "1d" : "1h";
  return shifted(timeOf(date, "UTC"), length).at;
}
