// A wait is kept in the state of its sensor's flow, between the jobs of its steps.
import { SetupError } from "../platform/errors.ts";
import type { TimeDefaults, TimeInputs } from "../platform/time.ts";
import { api } from "../platform/windmill.ts";
import type { Wait } from "./rules.ts";

export interface KeptWait extends Wait {
  /** Fixed by the first step, so that every poke asks for the same time. */
  time: { inputs: TimeInputs; defaults: TimeDefaults };
  /** The path of the sensor's flow. */
  flow: string;
}

/** The wait of a sensor: by default of the one that this job is a step of, if there is one. */
export async function keptWait(sensor = process.env.WM_ROOT_FLOW_JOB_ID): Promise<KeptWait | undefined> {
  const kept = sensor ? await api<(KeptWait & { day?: string }) | null>(statePath(sensor)) : null;
  if (!kept?.day) return kept ?? undefined;
  // Version 0.1 kept only the day, in the one zone that it had.
  const { day, ...wait } = kept;
  return {
    ...wait,
    time: { inputs: {}, defaults: { date: day, timezone: "Etc/GMT-9", scheduled_at: wait.started_at } },
  };
}

export async function ownWait(): Promise<KeptWait> {
  const wait = await keptWait();
  if (!wait) throw new SetupError("This script is a step of a sensor's flow, and cannot run alone");
  return wait;
}

export async function keepWait(wait: KeptWait): Promise<void> {
  await api(statePath(process.env.WM_ROOT_FLOW_JOB_ID), { method: "post", json: wait });
}

function statePath(sensor: string | undefined): string {
  return `jobs/flow/user_states/${sensor}/fantail_wait`;
}
