// Which date a run was for.
import { InputError } from "../../platform/errors.ts";
import type { Job } from "../../platform/runs.ts";
import { isTimeZone, readDate, timeAt, timeOf } from "../../platform/time.ts";
import { datasetOfRun } from "../seoul/dataset.ts";

export interface Schedule {
  path: string;
  schedule: string;
  timezone: string;
}

export interface Clocks {
  /** The schedules of the run's flow. */
  schedules: Schedule[];
  /** The zone of runs that have no schedule. */
  defaultZone: string;
  /** The zone of whoever asks. */
  timezone: string;
}

/** How much of `2024-06-17T09` names each. */
export const DATE_LENGTH = { month: 7, day: 10, hour: 13 };

export type Step = keyof typeof DATE_LENGTH;

/** Their `date` is that of the data, and not of the run. Each is given with the inputs that it fixes. */
const SEOUL_FLOWS = new Map<string, object>([
  ["f/fantail/wait_for_seoul_data", {}],
  ["f/fantail/download_seoul_data", {}],
  ["f/fantail/bike_usage_daily", { service: "tbCycleRentUseDayInfo", filters: undefined, offset: undefined }],
]);

export function isDatedByData(flow: string): boolean {
  return SEOUL_FLOWS.has(flow);
}

/** Nothing, for a run whose inputs name no date that can be read. `wanted` is the date that is being looked for. */
export function dateOfRun(
  flow: string,
  job: Job,
  clocks: Clocks,
  wanted: string,
): { date: string; isGiven: boolean } | undefined {
  const text = (name: string): string => String(job.args?.[name] ?? "").trim();
  const [given, at] = [text("date"), scheduledAt(job)];
  if (isDatedByData(flow)) {
    const date = dateOfData(flow, job.args ?? {}, at);
    return date ? { date, isGiven: Boolean(given) } : undefined;
  }
  if (given) return readDate(given) ? { date: timeOf(given, clocks.timezone).date, isGiven: true } : undefined;

  const own = clocks.schedules.find(({ path }) => path === job.schedule_path);
  // A run by hand stands in for a scheduled one.
  const step = stepOf((own ?? clocks.schedules[0])?.schedule);
  const usualZone = job.schedule_path ? (own?.timezone ?? clocks.timezone) : clocks.defaultZone;
  const ownZone = text("timezone") && isTimeZone(text("timezone")) ? text("timezone") : usualZone;
  // Each zone has a day of its own, but an hour is the same everywhere.
  const { hour } = timeAt(at, step === "hour" && wanted.length === DATE_LENGTH.hour ? clocks.timezone : ownZone);
  return { date: hour.slice(0, DATE_LENGTH[step]), isGiven: false };
}

/** Nothing, for another flow than Seoul's, or for inputs that it refuses. */
export function dateOfData(flow: string, args: object, at: number): string | undefined {
  try {
    return isDatedByData(flow) ? datasetOfRun({ ...args, ...SEOUL_FLOWS.get(flow) }, at).date : undefined;
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** Windmill forgets the scheduled time of a run that has ended, but keeps how late it started. */
export function scheduledAt({ scheduled_for, started_at, created_at, self_wait_time_ms }: Job): number {
  if (scheduled_for) return Date.parse(scheduled_for);
  return Date.parse(started_at ?? created_at) - (self_wait_time_ms ?? 0);
}

/** What each run of a schedule stands for. Windmill's cron expressions begin with the second. */
export function stepOf(cron: string | undefined): Step {
  if (!cron) return "day";
  if (cron.startsWith("@")) return /hourly/.test(cron) ? "hour" : /monthly/.test(cron) ? "month" : "day";
  const fields = cron.trim().split(/\s+/);
  const [hours = "", days = "", , weekdays = ""] = fields.slice(fields.length > 5 ? 2 : 1);
  if (!/^\d+$/.test(hours)) return "hour";
  return /^(\d+|L)$/.test(days) && /^[*?]$/.test(weekdays) ? "month" : "day";
}
