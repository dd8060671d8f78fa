// A deferred sensor is suspended inside one round of a loop. The round's arguments hold what the poller needs, so
// Windmill's queue is the list of deferred sensors, and a sensor that ends or is cancelled leaves it by itself.
import { OutageError } from "../platform/errors.ts";
import { runById, runIdFor, startOnce } from "../platform/runs.ts";
import { api } from "../platform/windmill.ts";
import { ownPokeBy, steadyPause, type Wait } from "./rules.ts";

export interface Deferral {
  /** When the sensor pokes, unless it is resumed before. */
  until: number;
  /** Seconds between the poller's looks. Without it, the poller has nothing to do before `until`. */
  every?: number;
}

/** One poller serves the sensors of one flow that run as one identity and have one interval. */
export interface Poller {
  flow: string;
  run_as: string;
  every: number;
}

interface Round {
  success?: boolean | null;
  flow_status?: { modules: { job?: string }[] };
}

/** The `timeout` of the template's `suspend`, which Windmill takes only as a fixed number. */
export const LONGEST_SUSPENSION = 21_600;
/** Keeps the rounds away from the full minute, when schedules fire. */
const PHASE = 0.29;
const MOST_LISTED = 100_000;

/**
 * Who this job runs as, and with which rights. Windmill hands a job's rights on to the jobs that it starts, so a poller
 * keeps those of its first sensor, and must not serve one that started after they changed.
 */
export async function runAs(): Promise<string> {
  const [user, folders] = await Promise.all([
    api<{ is_admin: boolean; groups?: string[] }>("users/whoami"),
    api<string[]>("folders/listnames", { searchParams: { per_page: 10_000 } }),
  ]);
  const { WM_WORKSPACE, WM_PERMISSIONED_AS, WM_EMAIL } = process.env;
  return runIdFor(WM_WORKSPACE, WM_PERMISSIONED_AS, WM_EMAIL, user.is_admin, user.groups?.toSorted(), folders);
}

export function deferralOf(wait: Wait & { watch?: object }): Deferral | undefined {
  if (wait.status !== "waiting" || !wait.watch) return undefined;
  const [every, until] = [steadyPause(wait), ownPokeBy(wait)];
  if (every === undefined || every >= LONGEST_SUSPENSION || wait.next_poke_at >= until) {
    return { until: wait.next_poke_at };
  }
  return { until, every: Math.max(every, 1) };
}

/** The rounds lie on a fixed grid, so that all sensors share them and nobody need remember when the last one was. */
export function roundAfter(time: number, every: number): number {
  return Math.ceil((Math.floor(time / (every * 1000) - PHASE) + 1 + PHASE) * every * 1000);
}

/**
 * Queues the poller's next two rounds, so that it outlives the loss of one. A round's id follows from its time, and
 * Windmill takes an id once, so all who ask for it get the same job.
 */
export async function keepPolling(script: string, poller: Poller, now: number): Promise<void> {
  const next = roundAfter(now, poller.every);
  for (const at of [next, roundAfter(next + 1, poller.every)]) {
    const id = runIdFor(poller.run_as, poller.flow, poller.every, at);
    if (!(await runById(id))) await runAt(at, script, { poller }, id);
  }
}

export async function runAt(at: number, script: string, args: object, id: string = crypto.randomUUID()): Promise<void> {
  // As a child job, it stays out of the list of runs.
  await startOnce(`p/${script}`, args, id, {
    scheduled_for: new Date(at).toISOString(),
    parent_job: process.env.WM_JOB_ID,
  });
}

/** The rounds of deferred sensors whose pause contains `part`. */
export function deferredRounds<Row extends { id: string }>(part: object, filters: object = {}): Promise<Row[]> {
  const args = JSON.stringify({ iter: { value: { deferred: {}, ...part } } });
  return api("jobs/queue/list", { searchParams: { args, is_flow_step: true, per_page: MOST_LISTED, ...filters } });
}

/** Says whether the round was still there to resume. Windmill keeps a resume that comes before the suspension. */
export async function resume(round: string): Promise<boolean> {
  const job = (await runById(round)) as Round | undefined;
  const step = job?.flow_status?.modules[0]?.job;
  if (!step || job.success != null) return false;
  const signature = await api<string>(`jobs/job_signature/${step}/0`);
  await api(`jobs_u/resume/${step}/0/${signature}`, { method: "post", json: {} });
  return true;
}

/** For a hint, which may be lost: Windmill also answers 500 when another hint came first. */
export function unlessOutage(error: unknown): false {
  if (error instanceof OutageError) return false;
  throw error;
}
