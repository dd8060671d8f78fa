// Tells whether rows are of the time asked for. The API sends others when it ignores a filter.
import { dayOf } from "../../platform/calendar.ts";
import { type Dataset, serviceOf } from "./dataset.ts";
import type { Row } from "./reply.ts";

/** Fields that say when a row was loaded, not which day it is about. */
const BOOKKEEPING = /REG|WORK|JOB|LOAD|UPD|MDFCN/i;
/** In any other field, six digits are more likely a count than a month. */
const MONTH_FIELD = /MM|MON|YM|MN|DT|DATE/i;

/** The time of a row that is not of the one asked for. */
export function otherTime(row: Row, { service, date, unit }: Dataset): string | undefined {
  if (!unit) return undefined;
  const known = serviceOf(service).field;
  const fields = known && known in row ? [known] : Object.keys(row).filter((field) => !BOOKKEEPING.test(field));
  const asked = unit === "year" ? date.slice(0, 4) : date;
  const times = fields
    .map(
      (field) =>
        timeAtStart(row[field]) ?? (asked.length < 10 && MONTH_FIELD.test(field) ? monthIn(row[field]) : undefined),
    )
    .filter((time) => time !== undefined)
    .map((time) => time.slice(0, asked.length));
  return times.some((time) => asked.startsWith(time)) ? undefined : times[0];
}

/** Leaves out the later days of a service that sends those too. */
export function withinDay(rows: Row[], { service, date }: Dataset): Row[] {
  const { field = "", hasWindow } = serviceOf(service);
  return hasWindow ? rows.filter((row) => (timeAtStart(row[field]) ?? date).slice(0, 10) <= date) : rows;
}

/** Rows of a service that is known to state their day, none of which does. */
export function lackTheirDay(rows: Row[], { service }: Dataset): boolean {
  const { field } = serviceOf(service);
  return !!field && rows.every((row) => field in row && !timeAtStart(row[field]));
}

/** `2024-06-17`, or `2024-06-17T09` where the hour is told. */
function timeAtStart(value: unknown): string | undefined {
  const parts = /^\s*((?:19|20)\d\d)(?:(\d\d)(\d\d)|[-./](\d\d?)[-./](\d\d?))(?:[ T]?(\d\d))?/.exec(
    typeof value === "string" ? value : "",
  );
  const day = parts && dayOf(Number(parts[1]), Number(parts[2] ?? parts[4]), Number(parts[3] ?? parts[5]));
  return day ? day + (parts[6] ? `T${parts[6]}` : "") : undefined;
}

function monthIn(value: unknown): string | undefined {
  const parts = /^\s*((?:19|20)\d\d)[-./]?(0[1-9]|1[0-2])\s*$/.exec(String(value));
  return parts ? `${parts[1]}-${parts[2]}` : undefined;
}
