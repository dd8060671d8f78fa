// Where a step's time comes from when its inputs leave it out: the flows around it, its schedule and the settings.
import { type Job, jobById } from "./runs.ts";
import { setting } from "./settings.ts";
import { isTimeZone, type RunTime, settleTime, type TimeDefaults, type TimeInputs } from "./time.ts";
import { api, storedArgs } from "./windmill.ts";

const DEFAULT_ZONE = "Asia/Seoul";

export async function runTime(inputs: TimeInputs): Promise<RunTime> {
  return settleTime(inputs, await timeDefaults());
}

export async function timeDefaults(): Promise<TimeDefaults> {
  const jobs = await jobsAround();
  const nearest = (input: string): string[] => jobs.map(({ args }) => String(args?.[input] ?? "").trim());
  const root = jobs.at(-1) as Job;
  return {
    date: nearest("date").find(Boolean),
    timezone: nearest("timezone").filter(Boolean).find(isTimeZone) ?? (await usualZone()),
    // WM_SCHEDULED_FOR is the step's own time, which moves on as a run waits.
    scheduled_at: Date.parse(root.scheduled_for ?? root.created_at),
  };
}

/** The flows that this job is a step of, nearest first, or else the job itself. */
async function jobsAround(): Promise<Job[]> {
  const { WM_FLOW_JOB_ID, WM_JOB_ID, WM_ROOT_JOB_ID } = process.env;
  const jobs: Job[] = [];
  for (let id = WM_FLOW_JOB_ID || WM_JOB_ID; id; ) {
    const job = await jobById(id);
    jobs.push(job.args?.reason === "WINDMILL_TOO_BIG" ? { ...job, args: await storedArgs(id) } : job);
    id = id === WM_ROOT_JOB_ID ? undefined : (job.parent_job ?? undefined);
  }
  return jobs;
}

/** The zone of this run's schedule, or else of the settings. */
export async function usualZone(): Promise<string> {
  const schedule = process.env.WM_SCHEDULE_PATH;
  if (schedule) return (await api<{ timezone: string }>(`schedules/get/${schedule}`)).timezone;
  return defaultZone();
}

/** The zone of runs that have no schedule. */
export async function defaultZone(): Promise<string> {
  return (await setting("timezone")) ?? DEFAULT_ZONE;
}
