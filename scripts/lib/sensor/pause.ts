// A pause is the job that Windmill queues for the end of a `sleep`. Its one argument is the result of the step
// before it, so a wake can find it by the names in that result. Cancelling the round around it ends it early.
import pMap from "p-map";
import { api } from "../platform/windmill.ts";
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
}

/** Lets a check that minds its own limit answer before it is killed. */
const KILLED_AFTER_LIMIT = 5;
const MOST_WOKEN = 10_000;

export function pauseOf(wait: KeptWait): Pause {
  const sensor = process.env.WM_ROOT_FLOW_JOB_ID ?? "";
  return {
    status: wait.status,
    next_poke_at: wait.next_poke_at,
    poke_timeout: Math.ceil(pokeLimit(wait, wait.next_poke_at)) + KILLED_AFTER_LIMIT,
    sensor,
    waits_for: [...(wait.last?.waits_for ?? []), wait.flow, sensor],
  };
}

/** Ends the pause of each sensor that waits for one of the names, and gives those sensors' ids. */
export async function endPauses(names: string[], except: string[]): Promise<string[]> {
  const ids = new Set((await pMap(names, pausesFor, { concurrency: 8 })).flat());
  const woken = await pMap(ids, (id) => endPause(id, except), { concurrency: 8 });
  return woken.filter((sensor) => sensor !== undefined);
}

async function pausesFor(name: string): Promise<string[]> {
  const args = JSON.stringify({ previous_result: { status: "waiting", waits_for: [name] } });
  const searchParams = { job_kinds: "identity", args, per_page: MOST_WOKEN };
  return (await api<{ id: string }[]>("jobs/queue/list", { searchParams })).map(({ id }) => id);
}

async function endPause(id: string, except: string[]): Promise<string | undefined> {
  const job = await api<{ parent_job: string; args: { previous_result: Pause } }>(`jobs_u/get/${id}`);
  const { sensor } = job.args.previous_result;
  if (except.includes(sensor)) return undefined;
  // Windmill will not cancel a future job of a scheduled run, but will cancel the round that it belongs to.
  await api(`jobs_u/queue/cancel/${job.parent_job}`, { method: "post", json: { reason: "woken early" } });
  return sensor;
}
