// The time that a run is for. Nothing here reads a clock or the machine's time zone.
import * as z from "zod";
import { DAY_MS, dayOf } from "./calendar.ts";
import { InputError } from "./errors.ts";
import { memoize } from "./memoize.ts";

export interface RunTime {
  /** `2024-06`, `2024-06-17` or `2024-06-17T09`: as fine as it was given. A scheduled time gives its day. */
  date: string;
  /** Always `2024-06-17T09`, on the zone's wall clock. Placeholders are filled from it. */
  hour: string;
  timezone: string;
  /** Milliseconds since 1970: the scheduled moment, or the start of a given date. */
  at: number;
}

export interface TimeInputs {
  date?: string;
  timezone?: string;
  offset?: string;
}

/** What stands in for the inputs that a step was not given. */
export interface TimeDefaults {
  date?: string;
  timezone: string;
  scheduled_at: number;
}

const HOUR_MS = 3_600_000;
const DATE = /^(\d{4})-(\d\d)(?:-(\d\d)(?:[T ]([01]\d|2[0-3])(?::[0-5]\d(?::[0-5]\d(?:\.\d+)?)?)?)?)?$/;
const TIMESTAMP = /^(\d{4}-\d\d-\d\d)[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)$/;
const OFFSET = /^([+-]?\d{1,4}) ?(h|d|mo)$/;
const PLACEHOLDER_NAMES = ["yyyy", "mm", "dd", "hh", "yyyymm", "yyyymmdd", "yyyy-mm-dd"] as const;
export const PLACEHOLDER = /* @__PURE__ */ new RegExp(`\\{(${PLACEHOLDER_NAMES.join("|")})\\}`, "gi");
/** Airflow's templates and near misses of ours. A query or JSON has other braces of its own, such as `{{1},{2}}`. */
const UNFILLED_IN_TEXT =
  /\{\{[\s-]*((\w+_)?(ds|ts)(_nodash\w*)?|\w*(logical|execution)_date|\w*data_interval_\w+|run_id|(macros|params|var|dag_run|ti)\.\w+)\b[^{}]*\}\}|\{(ds|ds_nodash|yyyy[ymdht_./-]+)\}/i;
const UNFILLED_IN_PATH = /\{\{[^,]*?\}\}|\{(date|day|hour|month|year|[ymdh]{2}[ymdht_./-]*)\}/i;
const DATE_FORMS = "must be a real date, written 2024-06-17, 2024-06-17T09 or 2024-06";

export const timeInputs = {
  date: z
    .string()
    .overwrite((text) => readDate(text) ?? text)
    .refine((text) => readDate(text) !== undefined, DATE_FORMS)
    .optional()
    .describe("2024-06-17, 2024-06-17T09 or 2024-06. Empty means the date of the flow around it, or the run's time"),
  timezone: z
    .string()
    .trim()
    .refine(isTimeZone, "must be an IANA time zone, such as Asia/Seoul")
    .optional()
    .describe("Such as Europe/Paris. Empty means the schedule's, or that of f/fantail/settings, or Asia/Seoul"),
  offset: z
    .string()
    .overwrite((text) => text.normalize("NFKC").trim().toLowerCase().replace("−", "-"))
    .regex(OFFSET, "must be whole hours, days or months, such as -2h, -1d or -1mo")
    .optional()
    .describe("Moves the date, such as -1d, -2h or -1mo"),
};

/**
 * A month, day or hour in its one spelling, or nothing if the calendar lacks it. A timestamp with a UTC offset, as
 * Windmill's date-time picker gives it, stays whole, since its hour depends on the zone.
 */
export function readDate(typed: string): string | undefined {
  const text = typed
    .normalize("NFKC")
    .trim()
    .toUpperCase()
    .replace(/^(\d{4})(\d\d)(\d\d)(?=T|$)/, "$1-$2-$3");
  const stampDay = TIMESTAMP.exec(text)?.[1];
  if (stampDay) return readDate(stampDay) && Date.parse(text) ? text : undefined;
  const [, year, month, day, hour] = DATE.exec(text) ?? [];
  if (!dayOf(Number(year), Number(month), Number(day ?? 1))) return undefined;
  return `${year}-${month}${day ? `-${day}` : ""}${hour ? `T${hour}` : ""}`;
}

export function settleTime({ date, timezone, offset }: TimeInputs, defaults: TimeDefaults): RunTime {
  const [given, zone] = [date ?? defaults.date, timezone ?? defaults.timezone];
  if (!date && given && !readDate(given)) return shifted(foreignTime(given, zone), offset);
  return shifted(given ? timeOf(given, zone) : timeAt(defaults.scheduled_at, zone), offset);
}

/** The flow around a step may have a `date` in a form of its own. That fails only a step that uses the time. */
function foreignTime(date: string, timezone: string): RunTime {
  const refuse = (): never => {
    throw new InputError("date", `the flow around this step has the date ${date}, which ${DATE_FORMS}`);
  };
  return {
    date,
    timezone,
    get hour() {
      return refuse();
    },
    get at() {
      return refuse();
    },
  };
}

/** The time of a run that was scheduled for a moment. */
export function timeAt(at: number, timezone: string): RunTime {
  const hour = hourOf(wallClock(at, timezone));
  return { date: hour.slice(0, 10), hour, timezone, at };
}

/** The time of a run that was given a `date`. */
export function timeOf(typed: string, timezone: string): RunTime {
  const date = readDate(typed);
  if (!date) throw new InputError("date", DATE_FORMS);
  if (TIMESTAMP.test(date)) return byTheHour(timeAt(Date.parse(date), timezone));
  const hour = date + "0000-01-01T00".slice(date.length);
  return { date, hour, timezone, at: momentOf(wallOf(hour), timezone) };
}

/** Hours are elapsed ones. Days and months are the calendar's, and a month back from 31 March is February's last day. */
export function shifted(time: RunTime, offset: string | undefined): RunTime {
  if (!offset) return time;
  const [, amount, unit] = OFFSET.exec(offset) ?? [];
  const [steps, { timezone }] = [Number(amount), time];
  if (unit === "h") {
    // Counted from the hour's name, so that an hour that comes twice gives what a backfill of it does.
    const moved = timeAt(momentOf(wallOf(time.hour), timezone) + steps * HOUR_MS, timezone);
    return byTheHour({ ...moved, at: time.at + steps * HOUR_MS });
  }
  const from = wallOf(time.hour);
  const to = unit === "d" ? from + steps * DAY_MS : addMonths(from, steps);
  const date = hourOf(to).slice(0, Math.max(time.date.length, unit === "d" ? 10 : 7));
  return { date, hour: hourOf(to), timezone, at: momentOf(wallClock(time.at, timezone) + to - from, timezone) };
}

/** The same time, with a `date` that names its hour. */
function byTheHour(time: RunTime): RunTime {
  return { ...time, date: time.hour };
}

/** Inputs that hold `{hh}`, at any depth, make the date an hour. */
export function asFineAs(inputs: unknown, time: RunTime): RunTime {
  return /\{hh\}/i.test(JSON.stringify(inputs)) ? byTheHour(time) : time;
}

export function placeholdersOf({ hour }: RunTime): Record<(typeof PLACEHOLDER_NAMES)[number], string> {
  const [yyyy = "", mm = "", dd = "", hh = ""] = hour.split(/[-T]/);
  return { yyyy, mm, dd, hh, yyyymm: yyyy + mm, yyyymmdd: yyyy + mm + dd, "yyyy-mm-dd": hour.slice(0, 10) };
}

/** Fills the placeholders, and leaves other braces, as in JSON or a query, alone. */
export function fillText(text: string, time: RunTime, field: string): string {
  const filled = text.replace(PLACEHOLDER, (_, name: string) => Reflect.get(placeholdersOf(time), name.toLowerCase()));
  return refuseUnfilled(filled, UNFILLED_IN_TEXT, field);
}

export function fillPath(text: string, time: RunTime, field: string = "path"): string {
  return refuseUnfilled(fillText(text, time, field), UNFILLED_IN_PATH, field);
}

/** A sensor would wait in vain for what was meant as a placeholder but is none. */
function refuseUnfilled(text: string, unfilled: RegExp, field: string): string {
  const unknown = unfilled.exec(text)?.[0];
  if (!unknown) return text;
  const known = PLACEHOLDER_NAMES.map((name) => `{${name}}`);
  throw new InputError(field, `${unknown} is not filled in; write ${known.join(", ")}`);
}

/** Such as `2024-06-17 09:30:00 +09:00`. */
export function clockTime(at: number, timezone: string): string {
  const minutes = Math.round((wallClock(at, timezone) - at) / 60_000);
  const ahead = new Date(Math.abs(minutes) * 60_000).toISOString().slice(11, 16);
  return `${clockIn(timezone).format(at)} ${minutes < 0 ? "-" : "+"}${ahead}`;
}

export function isTimeZone(timezone: string): boolean {
  try {
    return Boolean(clockIn(timezone));
  } catch {
    return false;
  }
}

/** Swedish writes a time as ISO 8601 does. */
const clockIn = /* @__PURE__ */ memoize(
  (timeZone: string) => new Intl.DateTimeFormat("sv-SE", { timeZone, dateStyle: "short", timeStyle: "medium" }),
);

/** What the zone's clocks show at a moment, as if that were UTC. */
function wallClock(at: number, timezone: string): number {
  return Date.parse(`${clockIn(timezone).format(at).replace(" ", "T")}Z`);
}

/** Of a time that comes twice, the first. Of one that the clocks skip, as long after the jump. */
function momentOf(wall: number, timezone: string): number {
  const byOffsetAt = (near: number): number => wall - (wallClock(near, timezone) - near);
  const [before, after] = [byOffsetAt(wall - DAY_MS), byOffsetAt(wall + DAY_MS)];
  return [before, after].find((at) => wallClock(at, timezone) === wall) ?? before;
}

function wallOf(hour: string): number {
  return Date.parse(`${hour}:00Z`);
}

function hourOf(wall: number): string {
  return new Date(wall).toISOString().slice(0, 13);
}

function addMonths(wall: number, months: number): number {
  const from = new Date(wall);
  const [year, month] = [from.getUTCFullYear(), from.getUTCMonth() + months];
  const lastDay = new Date(Date.UTC(year, month + 1, 0)).getUTCDate();
  return Date.UTC(year, month, Math.min(from.getUTCDate(), lastDay), from.getUTCHours());
}
