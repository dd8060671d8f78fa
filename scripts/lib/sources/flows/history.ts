// Finds a flow's latest run for a date. Only runs of its own count, and not those as a step of another flow.
import { DAY_MS } from "../../platform/calendar.ts";
import { OutageError } from "../../platform/errors.ts";
import { type Job, statusOf } from "../../platform/runs.ts";
import { timeOf } from "../../platform/time.ts";
import { defaultZone } from "../../platform/time_defaults.ts";
import { api, storedArgs } from "../../platform/windmill.ts";
import { type Clocks, dateOfRun, isDatedByData, type Schedule, scheduledAt } from "./run_date.ts";

export interface History extends Clocks {
  flow: string;
  /** Its runs that were queued or running when this was read. */
  unfinished: Job[];
}

export interface DatedRun extends Job {
  args: Record<string, unknown>;
  date: string;
  /** The date is its own input, and not its scheduled time. */
  isGiven: boolean;
}

const WRAPPER = "singlestepflow";
/** Windmill's largest page. */
const MOST_RUNS = 10_000;
/** Time zones are up to 26 hours apart. */
const ZONES_MS = 26 * 3_600_000;

export async function historyOf(flow: string, timezone: string): Promise<History> {
  const [schedules, zone] = await Promise.all([
    api<Schedule[]>("schedules/list", { searchParams: { path: flow, is_flow: true } }),
    defaultZone(),
  ]);
  // In the order of a run's life, so that one that moves on meanwhile is still seen.
  const unfinished = [...(await listRuns(flow, { running: false })), ...(await listRuns(flow, { running: true }))];
  return { flow, schedules, defaultZone: zone, timezone, unfinished };
}

/** Of the runs in or around `date` that `accepts` takes, the one that began last. */
export async function latestRun(
  history: History,
  date: string,
  now: number,
  accepts: (run: DatedRun) => boolean,
): Promise<DatedRun | undefined> {
  const { flow } = history;
  const start = timeOf(date, "UTC").at;
  const end = start + (date.length === 7 ? 31 : 1) * DAY_MS;
  // A scheduled run is created before its time and starts after it, however late. Seoul's can come any time after their date.
  const around = {
    started_after: new Date(start - ZONES_MS).toISOString(),
    created_before: new Date((isDatedByData(flow) ? Math.max(end, now) : end) + ZONES_MS).toISOString(),
  };
  const spellings = new Set([date, date.slice(0, 10), date.slice(0, 7), date.slice(0, 10).replaceAll("-", "")]);
  const lists = await Promise.all([
    listRuns(flow, around),
    ...[...spellings].map((spelling) => listRuns(flow, { args: JSON.stringify({ date: spelling }) })),
  ]);
  const jobs = [...new Map([...history.unfinished, ...lists.flat()].map((job) => [job.id, job])).values()];
  const due = jobs.filter((job) => job.started_at || scheduledAt(job) <= now);
  for (const job of due.sort((a, b) => scheduledAt(b) - scheduledAt(a))) {
    const args = job.args ?? (await storedArgs(job.id));
    const dated = dateOfRun(flow, { ...job, args }, history, date);
    const run = dated && { ...job, args, ...dated };
    if (run && accepts(run)) return unwrapped(run);
  }
  return undefined;
}

/** A schedule with a skip handler wraps its flow in another, which succeeds even if the flow itself was skipped. */
export async function unwrapped<Run extends Job>(run: Run): Promise<Run> {
  if (run.job_kind !== WRAPPER || statusOf(run) !== "succeeded") return run;
  const [flow] = await api<Job[]>("jobs/list", { searchParams: { parent_job: run.id, job_kinds: "flow" } });
  return { ...run, is_skipped: flow?.is_skipped };
}

async function listRuns(flow: string, filter: Record<string, string | boolean>): Promise<Job[]> {
  const query = {
    ...filter,
    script_path_exact: flow,
    job_kinds: `flow,${WRAPPER}`,
    has_null_parent: true,
    per_page: MOST_RUNS,
  };
  try {
    return await api<Job[]>("jobs/list", { searchParams: { ...query, include_args: true } });
  } catch (error) {
    // Windmill's cloud refuses include_args.
    if (error instanceof OutageError) return api<Job[]>("jobs/list", { searchParams: query });
    throw error;
  }
}
