// Starts flows as runs of their own, and asks how they went.
import { createHash } from "node:crypto";
import * as z from "zod";
import { InputError, SetupError } from "./errors.ts";
import { api } from "./windmill.ts";

export type RunStatus = "running" | "succeeded" | "skipped" | "failed";

/** A job as Windmill's API gives it, queued or completed. */
export interface Job {
  id: string;
  job_kind?: string;
  parent_job?: string | null;
  success?: boolean | null;
  is_skipped?: boolean;
  args?: Record<string, unknown> | null;
  result?: unknown;
  schedule_path?: string | null;
  created_at: string;
  /** Only while it is queued or running. */
  scheduled_for?: string;
  started_at?: string | null;
  /** From its scheduled time to its start, where that took a second or more. */
  self_wait_time_ms?: number | null;
}

export function flowField(help: string): z.ZodString {
  return z
    .string()
    .trim()
    .overwrite((path) => (/^\w+$/.test(path) ? `f/fantail/${path}` : path))
    .regex(/^[fug](\/[\w-]+){2,}$/, "must be a flow's path, such as f/team/daily_sales")
    .describe(help);
}

export async function refuseUnknownFlow(flow: string): Promise<void> {
  // flows/exists also counts those that are archived, or that this user may not see.
  const found = await api<unknown[]>("flows/list", { searchParams: { path_exact: flow } });
  if (found.length === 0) throw new InputError("flow", `there is no flow ${flow} that this user may see`);
}

/** The same parts always give the same id. */
export function runIdFor(...parts: unknown[]): string {
  const hex = createHash("sha256").update(JSON.stringify(parts)).digest("hex");
  return hex.replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, "$1-$2-$3-$4-$5");
}

export function startRun(flow: string, args: Record<string, unknown>, id: string): Promise<void> {
  return startOnce(`f/${flow}`, args, id, { skip_preprocessor: true });
}

/** Windmill refuses a second job with one id, so however often this is called, the job starts once. */
export async function startOnce(route: string, args: object, id: string, options: object): Promise<void> {
  try {
    await api(`jobs/run/${route}`, { method: "post", json: args, searchParams: { ...options, job_id: id } });
  } catch (error) {
    if (!(await runById(id))) throw error;
  }
}

export function jobById<More = unknown>(id: string): Promise<Job & More> {
  return api(`jobs_u/get/${id}`, { searchParams: { no_logs: true, no_code: true } });
}

/** Nothing, if there never was such a run or Windmill no longer keeps it. */
export async function runById(id: string): Promise<Job | undefined> {
  try {
    return await jobById(id);
  } catch (error) {
    if (error instanceof SetupError) return undefined;
    throw error;
  }
}

/** A cancelled run has failed. */
export function statusOf({ success, is_skipped }: Job): RunStatus {
  if (success == null) return "running";
  if (is_skipped) return "skipped";
  return success ? "succeeded" : "failed";
}
