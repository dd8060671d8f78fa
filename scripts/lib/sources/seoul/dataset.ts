// Which rows of which service are meant: the day, hour or month, and the filters that select it.
import * as z from "zod";
import { InputError } from "../../platform/errors.ts";
import { readInput } from "../../platform/input.ts";
import { fillPath, type RunTime, settleTime, type TimeInputs, timeAt, timeInputs } from "../../platform/time.ts";
import { verbatimOrPlain } from "../../platform/verbatim.ts";

export interface Asked {
  service: string;
  filters?: string;
}

export interface Dataset {
  service: string;
  /** The day, hour or month of the data. For a service that has no date, that of the run. */
  date: string;
  /** Absent for a service that has no date. */
  unit?: keyof typeof UNITS;
  filters: string[];
}

export interface Service {
  filters: string;
  /** The field that says when a row is of. */
  field?: string;
  /** It answers with later days too. */
  hasWindow?: boolean;
}

export const SEOUL = "Asia/Seoul";

/** The first whose placeholder is in the filters is the data's unit. */
const UNITS = {
  hour: { placeholder: /\{hh\}/i, length: 13, lag: "-1h", folder: "{yyyymmdd}/{hh}" },
  day: { placeholder: /\{(yyyy-?mm-?)?dd\}/i, length: 10, lag: "-1d", folder: "{yyyymmdd}" },
  month: { placeholder: /\{(yyyy)?mm\}/i, length: 7, lag: "-1mo", folder: "{yyyymm}" },
  year: { placeholder: /\{yyyy\}/i, length: 7, lag: "-12mo", folder: "{yyyy}" },
};

const SERVICES = new Map<string, Service>([
  ["tbCycleRentUseDayInfo", { filters: "{yyyymmdd}", field: "RENT_DT" }],
  ["CardSubwayStatsNew", { filters: "{yyyymmdd}", field: "USE_YMD" }],
  ["tbCycleFailureReport", { filters: "{yyyymmdd}", field: "regDttm", hasWindow: true }],
  ["bikeListHist", { filters: "{yyyymmdd}{hh}", field: "stationDt" }],
  ["tbCycleRentData", { filters: "{yyyy-mm-dd}/{hh}" }],
  ["CardSubwayTime", { filters: "{yyyymm}" }],
]);
/** These show the present, whatever they are asked for. */
const LIVE = /^(bikeList$|citydata)/;
/** A run that starts a little late still saves the snapshot that it was scheduled for. */
const SNAPSHOT_GRACE_MS = 15 * 60_000;

const datasetInputs = {
  service: z
    .string()
    .overwrite((name) => name.normalize("NFKC").trim())
    .regex(/^\w{1,100}$/, "must be a service's name, such as tbCycleRentUseDayInfo")
    .describe("The service's name in the API, such as tbCycleRentUseDayInfo or bikeList"),
  date: timeInputs.date.describe(
    "The day, hour or month of the data. Empty means the one before the run's in Seoul, or today for bikeList",
  ),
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
      "Leave empty for a service that takes just the day. Otherwise its filters in order, such as {yyyymmdd}/1호선 or {yyyymm}, or none",
    ),
  offset: timeInputs.offset.describe(
    "Moves the date. Without a date, empty means -1d, or -1h or -1mo for such a service",
  ),
};

/** The same, as a flow hands them to a script. */
export const sentDatasetInputs = {
  ...datasetInputs,
  service: verbatimOrPlain(datasetInputs.service),
  filters: verbatimOrPlain(datasetInputs.filters),
};

/** Any other service is taken to be asked for a day. */
export function serviceOf(name: string): Service {
  return SERVICES.get(name) ?? { filters: LIVE.test(name) ? "none" : "{yyyymmdd}" };
}

function templateOf({ service, filters }: Asked): { template: string; unit: Dataset["unit"] } {
  const template = filters?.trim() ? filters : serviceOf(service).filters;
  const units = Object.keys(UNITS) as (keyof typeof UNITS)[];
  return { template, unit: units.find((unit) => UNITS[unit].placeholder.test(template)) };
}

/** Data is published after its time, so a run that is not told a date asks for the one before its own. */
export function seoulTime({ date, offset }: TimeInputs, asked: Asked): TimeInputs {
  const { unit } = templateOf(asked);
  return { date, timezone: SEOUL, offset: offset ?? (unit && !date ? UNITS[unit].lag : undefined) };
}

export function datasetOf(asked: Asked, time: RunTime): Dataset {
  const { service } = asked;
  const { template, unit } = templateOf(asked);
  const filters = template.toLowerCase() === "none" ? [] : fillPath(template, time, "filters").split("/");
  // The API drops every filter after an empty one, and a URL drops what comes before "..".
  if (filters.some((filter) => /^\.{0,2}$/.test(filter))) {
    throw new InputError("filters", "must not hold an empty or dots-only part; write a space to leave a filter out");
  }
  const known = serviceOf(service);
  const needed = templateOf({ service }).unit;
  if (known.field && unit !== needed) {
    throw new InputError(
      "filters",
      `${service} must be asked for ${needed === "hour" ? "an" : "a"} ${needed}: include ${known.filters}`,
    );
  }
  return { service, date: unit ? time.hour.slice(0, UNITS[unit].length) : time.date, unit, filters };
}

/** The data that a flow's run with these inputs asked for. It throws what that run did, if they are bad. */
export function datasetOfRun(args: object, scheduled_at: number): Dataset {
  const input = readInput(z.object(datasetInputs), args);
  return datasetOf(input, settleTime(seoulTime(input, input), { timezone: SEOUL, scheduled_at }));
}

export function usualPath({ service, unit = "day" }: Dataset): string {
  return `${service}/${UNITS[unit].folder}/${service}.csv`;
}

/** A service that is asked for no time answers with the present, which must not be saved as another time's. */
export function refuseFalseHistory(
  { service, unit, filters }: Dataset,
  time: RunTime,
  path: string,
  now: number,
): void {
  const namesItsTime = unit !== undefined || filters.some((filter) => /^(19|20)\d\d/.test(filter));
  if (namesItsTime && !LIVE.test(service)) return;
  const isAt = (moment: RunTime): boolean =>
    moment.hour.startsWith(time.date) && fillPath(path, moment) === fillPath(path, time);
  if ([now, now - SNAPSHOT_GRACE_MS].some((at) => isAt(timeAt(at, SEOUL)))) return;
  throw new InputError(
    "date",
    `${service} gives a live snapshot, which cannot be saved as that of ${time.date}. Leave date and offset out`,
  );
}

export function titleOf({ service, date, unit }: Dataset): string {
  return unit ? `${service} for ${date}` : service;
}

/** The names that a wake may call a data set by. */
export function namesOf({ service, date }: Dataset): string[] {
  return [service, `${service}/${date}`, `${service}/${date.replace(/\D/g, "")}`];
}
