// Which rows of which service are meant: the day, the filters that select it, and how to tell that rows are of it.
import * as z from "zod";
import { addDays, compactDay, dayOf } from "../../platform/calendar.ts";
import { InputError } from "../../platform/errors.ts";
import { day } from "../../platform/fields.ts";
import { withDay } from "../../platform/paths.ts";
import type { Row } from "./reply.ts";

export interface Dataset {
  service: string;
  /** The day of the data. For a service that has no date, the day of the run. */
  date: string;
  dated: boolean;
  filters: string[];
}

/** The field that holds a row's day, or null for a service that has no date. Any other service is taken to have one. */
const DAY_FIELDS = new Map([
  ["bikeList", null],
  ["tbCycleRentUseDayInfo", "RENT_DT"],
  ["CardSubwayStatsNew", "USE_YMD"],
]);
/** Fields that say when a row was loaded, not which day it is about. */
const BOOKKEEPING = /REG|WORK|JOB|LOAD|UPD|MDFCN/i;

export const datasetInputs = {
  service: z
    .string()
    .overwrite((name) => name.normalize("NFKC").trim())
    .regex(/^\w{1,100}$/, "must be a service's name, such as tbCycleRentUseDayInfo")
    .describe("The service's name in the API, such as tbCycleRentUseDayInfo or bikeList"),
  date: day("The day of the data, as YYYY-MM-DD. Empty means yesterday in Seoul, or today for bikeList").optional(),
  filters: z
    .string()
    .overwrite((text) =>
      text
        .split("/")
        .map((part) => part.trim() || (part && " "))
        .join("/"),
    )
    .max(500)
    .optional()
    .describe(
      "Leave empty for a service that takes just the day. Otherwise its filters in order, such as {yyyymmdd}/1호선, or none",
    ),
};

export function datasetOf(asked: { service: string; date?: string; filters?: string }, runDay: string): Dataset {
  const { service } = asked;
  const dayField = DAY_FIELDS.get(service);
  const usual = dayField === null ? "none" : "{yyyymmdd}";
  const template = asked.filters?.trim() ? asked.filters : usual;
  const dated = withDay(template, runDay, "filters") !== template;
  if (dayField && !dated) throw new InputError("filters", `${service} must be asked for a day: include {yyyymmdd}`);

  const date = asked.date ?? (dated ? addDays(runDay, -1) : runDay);
  const filters = template.toLowerCase() === "none" ? [] : withDay(template, date).split("/");
  // The API drops every filter after an empty one, and a URL drops what comes before "..".
  if (filters.some((filter) => /^\.{0,2}$/.test(filter))) {
    throw new InputError("filters", "must not hold an empty or dots-only part; write a space to leave a filter out");
  }
  return { service, date, dated, filters };
}

export function titleOf({ service, date, dated }: Dataset): string {
  return dated ? `${service} for ${date}` : service;
}

/** The names that a wake may call a data set by. */
export function namesOf({ service, date }: Dataset): string[] {
  return [service, `${service}/${date}`, `${service}/${compactDay(date)}`];
}

/** The day of a row that is not of the day asked for, which the API sends when it ignores a filter. */
export function otherDay(row: Row, { service, date, dated }: Dataset): string | undefined {
  if (!dated) return undefined;
  const known = DAY_FIELDS.get(service);
  const fields = known && known in row ? [known] : Object.keys(row).filter((field) => !BOOKKEEPING.test(field));
  const days = fields.map((field) => dayAtStart(row[field])).filter((found) => found !== undefined);
  return days.includes(date) ? undefined : days[0];
}

/** Rows of a service that is known to state their day, none of which does. */
export function lackTheirDay(rows: Row[], { service }: Dataset): boolean {
  const field = DAY_FIELDS.get(service);
  return !!field && rows.every((row) => field in row && !dayAtStart(row[field]));
}

function dayAtStart(value: unknown): string | undefined {
  const parts =
    typeof value === "string" ? /^\s*((?:19|20)\d\d)(?:(\d\d)(\d\d)|[-./](\d\d?)[-./](\d\d?))/.exec(value) : null;
  return parts ? dayOf(Number(parts[1]), Number(parts[2] ?? parts[4]), Number(parts[3] ?? parts[5])) : undefined;
}
