// A wait is kept in the state of its sensor's flow, between the jobs of its steps.
import { SetupError } from "../platform/errors.ts";
import { clockTime, type TimeDefaults, type TimeInputs } from "../platform/time.ts";
import { api } from "../platform/windmill.ts";
import { deferralOf, roundAfter } from "./deferral.ts";
import { duration, ownPokeBy, type Wait } from "./rules.ts";

export interface KeptWait extends Wait {
  /** Fixed by the first step, so that every poke asks for the same time. */
  time: { inputs: TimeInputs; defaults: TimeDefaults };
  /** The path of the sensor's flow. */
  flow: string;
  /** The run's date, after the offset. */
  date?: string;
  /** In deferred mode, the built-in check's script and its arguments as they were sent, for the poller. */
  watch?: { script: string; run_as: string; args: Record<string, unknown> };
  /** Set if the sensor's branch leads to join_sensors. */
  join?: string;
}

/** A wait as people read it. */
export type Standing = Record<"flow" | "status" | "waits_for" | "since" | "saw" | "next_poke" | "deadline", string> & {
  late: boolean;
};

/** The wait of a sensor: by default of the one that this job is a step of, if there is one. */
export async function keptWait(sensor = process.env.WM_ROOT_FLOW_JOB_ID): Promise<KeptWait | undefined> {
  const kept = sensor ? await api<(KeptWait & { day?: string }) | null>(statePath(sensor)) : null;
  if (!kept?.day) return kept ?? undefined;
  // Version 0.1 kept only the day, in the one zone that it had.
  const { day, ...wait } = kept;
  return {
    ...wait,
    date: day,
    time: { inputs: {}, defaults: { date: day, timezone: "Etc/GMT-9", scheduled_at: wait.started_at } },
  };
}

export async function ownWait(): Promise<KeptWait> {
  const wait = await keptWait();
  if (!wait) throw new SetupError("This script is a step of a sensor's flow, and cannot run alone");
  return wait;
}

export async function keepWait(wait: KeptWait): Promise<void> {
  const { WM_ROOT_FLOW_JOB_ID: sensor = "", WM_ROOT_JOB_ID: root } = process.env;
  // The one place at the top of a run's page that a step can write to. It goes first, since a failure repeats the step.
  await api(`jobs/flow/user_states/${root}/sensor_${sensor.slice(-6)}`, { method: "post", json: standingOf(wait) });
  await api(statePath(sensor), { method: "post", json: wait });
}

export function standingOf(wait: KeptWait, now?: number): Standing {
  const shown = (at: number): string => clockTime(at, wait.time.inputs.timezone ?? wait.time.defaults.timezone);
  const every = deferralOf(wait)?.every;
  const look = every && (now ? shown(Math.min(roundAfter(now, every), ownPokeBy(wait))) : `every ${duration(every)}`);
  return {
    flow: wait.flow,
    status: wait.status,
    waits_for: subjectOf(wait),
    since: shown(wait.started_at),
    saw: wait.last?.saw ?? "",
    next_poke: wait.status === "waiting" ? look || shown(wait.next_poke_at) : "",
    deadline: shown(wait.deadline),
    late: Boolean(wait.late),
  };
}

/** Such as `sales/20240617.csv (2024-06-17)`. */
export function subjectOf(wait: KeptWait): string {
  const { date = wait.date, ...about } = wait.last?.about ?? {};
  return `${Object.values(about).join(", ") || "its check"} (${date})`;
}

function statePath(sensor: string | undefined): string {
  return `jobs/flow/user_states/${sensor}/fantail_wait`;
}
