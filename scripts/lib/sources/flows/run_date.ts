// Which date a run was for.
import type { Job } from "../../platform/runs.ts";
import { isTimeZone, readDate, shifted, timeAt, timeOf } from "../../platform/time.ts";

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

/** Their `date` is the data's day, which is the day before the run for all but a live snapshot. */
const DAY_BEHIND = /^f\/fantail\/(wait_for_seoul_data|download_seoul_data|bike_usage_daily)$/;

export function dateOfRun(flow: string, job: Job, clocks: Clocks): { date: string; isGiven: boolean } {
  const text = (name: string): string => String(job.args?.[name] ?? "").trim();
  const given = text("date");
  if (given) return { date: readDate(given) ? timeOf(given, clocks.timezone).date : given, isGiven: true };

  const at = scheduledAt(job);
  if (DAY_BEHIND.test(flow)) {
    const offset = text("offset") || (text("service") === "bikeList" ? "0d" : "-1d");
    return { date: shifted(timeAt(at, "Asia/Seoul"), offset).date, isGiven: false };
  }
  const own = clocks.schedules.find(({ path }) => path === job.schedule_path);
  // A run by hand stands in for a scheduled one.
  const step = stepOf((own ?? clocks.schedules[0])?.schedule);
  const usualZone = job.schedule_path ? (own?.timezone ?? clocks.timezone) : clocks.defaultZone;
  const ownZone = text("timezone") && isTimeZone(text("timezone")) ? text("timezone") : usualZone;
  // Each zone has a day of its own, but an hour is the same everywhere.
  const { hour } = timeAt(at, step === "hour" ? clocks.timezone : ownZone);
  return { date: hour.slice(0, DATE_LENGTH[step]), isGiven: false };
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
