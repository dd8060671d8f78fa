// A pause is the job that Windmill queues for the end of a `sleep`. Its one argument is the result of the step
// before it, so a wake can find it by the names in that result. Cancelling the round around it ends it early.
// A deferred sensor is found by the same names, and resumed.
import pMap from "p-map";
import { jobById } from "../platform/runs.ts";
import { api, storedArgs } from "../platform/windmill.ts";
import { type Deferral, deferralOf, deferredRounds, resume, unlessOutage } from "./deferral.ts";
import { pokeLimit, type Wait } from "./rules.ts";
import type { KeptWait } from "./state.ts";

export interface Pause {
  status: Wait["status"];
  next_poke_at: number;
  /** Seconds after which Windmill kills the next poke's job. */
  poke_timeout: number;
  /** The id of the sensor's run. */
  sensor: string;
  waits_for: string[];
  deferred?: Deferral;
  run_as?: string;
  /** For the poller: the whole wait, as text, so that Windmill resolves no reference in it. */
  wait?: string;
}

/** Lets a check that minds its own limit answer before it is killed. */
const KILLED_AFTER_LIMIT = 5;
const MOST_WOKEN = 10_000;

export function pauseOf(wait: KeptWait, now: number): Pause {
  const deferred = deferralOf(wait);
  const sensor = process.env.WM_ROOT_FLOW_JOB_ID ?? "";
  return {
    status: wait.status,
    next_poke_at: wait.next_poke_at,
    poke_timeout:
      Math.ceil(pokeLimit(wait, deferred ? now : wait.next_poke_at)) +
      (wait.rules.poke_timeout ? 0 : KILLED_AFTER_LIMIT),
    sensor,
    waits_for: [...(wait.last?.waits_for ?? []), wait.flow, sensor, ...(wait.join ? [wait.join] : [])],
    ...(deferred && { deferred, run_as: wait.watch?.run_as, wait: JSON.stringify(wait) }),
  };
}

/** Ends the pause of each sensor that waits for one of the names, and gives those sensors' ids. */
export async function endPauses(names: string[], except: string[]): Promise<string[]> {
  const endAll = async (find: typeof pausesFor, end: typeof endPause): Promise<(string | undefined)[]> => {
    const ids = new Set((await pMap(names, find, { concurrency: 8 })).flat());
    return pMap(ids, (id) => end(id, except), { concurrency: 8 });
  };
  const woken = await Promise.all([endAll(pausesFor, endPause), endAll(deferralsFor, endDeferral)]);
  return woken.flat().filter((sensor) => sensor !== undefined);
}

async function deferralsFor(name: string): Promise<string[]> {
  return (await deferredRounds({ waits_for: [name] })).map(({ id }) => id);
}

async function endDeferral(round: string, except: string[]): Promise<string | undefined> {
  const sensor = ((await storedArgs(round)).iter as { value: Pause } | undefined)?.value.sensor;
  return sensor && !except.includes(sensor) && (await resume(round).catch(unlessOutage)) ? sensor : undefined;
}

async function pausesFor(name: string): Promise<string[]> {
  const args = JSON.stringify({ previous_result: { status: "waiting", waits_for: [name] } });
  const searchParams = { job_kinds: "identity", args, per_page: MOST_WOKEN };
  return (await api<{ id: string }[]>("jobs/queue/list", { searchParams })).map(({ id }) => id);
}

async function endPause(id: string, except: string[]): Promise<string | undefined> {
  const job = await jobById<{ args: { previous_result: Pause } }>(id);
  const { sensor } = job.args.previous_result;
  if (except.includes(sensor)) return undefined;
  // Windmill will not cancel a future job of a scheduled run, but will cancel the round that it belongs to.
  await api(`jobs_u/queue/cancel/${job.parent_job}`, { method: "post", json: { reason: "woken early" } });
  return sensor;
}
