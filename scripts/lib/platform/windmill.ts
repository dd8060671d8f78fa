// What scripts ask of the Windmill server that runs them.
import { setTimeout } from "node:timers/promises";
import ky, { HTTPError, type Options } from "ky";
import { OutageError, SetupError } from "./errors.ts";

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

/** For a job that is no step of a flow, and so has no `retry`: outlasts a restart of the server, of up to 10 minutes. */
export async function untilAnswered<Result>(work: () => Promise<Result>): Promise<Result> {
  for (let attempts = 1; ; attempts++) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof OutageError) || attempts > 300) throw error;
      await setTimeout(2000);
    }
  }
}

/** A clock that reads the time of Windmill's database, which all workers agree on, whatever their own say. */
export async function sharedClock(): Promise<() => number> {
  const time = await api<number>("/jobs/db_clock");
  const readAt = performance.now();
  return () => Math.floor(time + performance.now() - readAt);
}

/** A job's arguments as they were sent, with `$res:` and `$var:` references not yet resolved. */
export async function storedArgs(job = process.env.WM_JOB_ID): Promise<Record<string, unknown>> {
  return (await api<Record<string, unknown> | null>(`jobs_u/get_args/${job}`)) ?? {};
}

/** Windmill creates a path only once, so of several runs that try together, all but one fail. */
export async function createState(path: string, value: object, description?: string): Promise<void> {
  await api("resources/create", { method: "post", json: { path, value, description, resource_type: "state" } });
}

export async function updateState(path: string, value: object): Promise<void> {
  await api(`resources/update_value/${path}`, { method: "post", json: { value } });
}

export function runUrl(job: string): string {
  const { WM_BASE_URL, BASE_URL, WM_WORKSPACE } = process.env;
  return `${WM_BASE_URL || BASE_URL}/run/${job}?workspace=${WM_WORKSPACE}`;
}
