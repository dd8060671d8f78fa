// What sensors ask of the Windmill server that runs them.
import ky, { HTTPError, type Options } from "ky";
import type { Wait } from "../sensor/rules.ts";
import { dayIn } from "./calendar.ts";
import { OutageError, SetupError } from "./errors.ts";

/** A wait as its flow keeps it between steps. */
export interface KeptWait extends Wait {
  /** The day in Seoul for which the run was scheduled. */
  day: string;
  /** The path of the sensor's flow. */
  flow: string;
}

export async function api<Reply>(path: string, options: Options = {}): Promise<Reply> {
  const { BASE_URL, WM_TOKEN, WM_WORKSPACE } = process.env;
  const url = `${BASE_URL}/api${path.startsWith("/") ? path : `/w/${WM_WORKSPACE}/${path}`}`;
  try {
    const response = await ky(url, { ...options, headers: { authorization: `Bearer ${WM_TOKEN}` } });
    const isJson = response.headers.get("content-type")?.includes("json");
    return (isJson ? await response.json() : await response.text()) as Reply;
  } catch (error) {
    // While its database is away, Windmill also answers 400 and 401.
    if (error instanceof HTTPError && [403, 404].includes(error.response.status)) {
      throw new SetupError(`Windmill refused ${path}: ${await error.response.text()}`);
    }
    throw new OutageError(
      `Windmill's API failed on ${path}${error instanceof HTTPError ? ` with HTTP ${error.response.status}` : ""}`,
    );
  }
}

/** A clock that reads the time of Windmill's database, which all workers agree on, whatever their own say. */
export async function sharedClock(): Promise<() => number> {
  const time = await api<number>("/jobs/db_clock");
  const readAt = performance.now();
  return () => Math.floor(time + performance.now() - readAt);
}

/** The day in Seoul for which the whole run was scheduled, however late it started and however long it lasts. */
export async function runDay(): Promise<string> {
  return dayIn("Seoul", await api<number>(`jobs/queue/scheduled_for/${process.env.WM_ROOT_JOB_ID}`));
}

/** The wait of the sensor that this job is a step of, if it is one. */
export async function keptWait(): Promise<KeptWait | undefined> {
  if (!process.env.WM_ROOT_FLOW_JOB_ID) return undefined;
  return (await api<KeptWait | null>(statePath())) ?? undefined;
}

export async function ownWait(): Promise<KeptWait> {
  const wait = await keptWait();
  if (!wait) throw new SetupError("This script is a step of a sensor's flow, and cannot run alone");
  return wait;
}

export async function keepWait(wait: KeptWait): Promise<void> {
  await api(statePath(), { method: "post", json: wait });
}

function statePath(): string {
  return `jobs/flow/user_states/${process.env.WM_ROOT_FLOW_JOB_ID}/fantail_wait`;
}
