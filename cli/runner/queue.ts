// The jobs that sleep, are suspended or keep a state. Each is a file, so that one `fantail run` can see and wake another.
import { existsSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { type Args, isRecord } from "./json.ts";
import { privateFolder } from "./private-folder.ts";

export interface Queued {
  id: string;
  job_kind: "identity" | "flownode" | "flow";
  args?: Args;
  parent_job?: string;
  script_path?: string;
  email?: string;
  flow_status?: { modules?: { job: string }[]; user_states?: Args };
}

const REMOVAL_NOTICED_MS = 100;

export function enqueue(job: Queued): void {
  writeFileSync(`${fileOf(job.id)}~`, JSON.stringify(job));
  renameSync(`${fileOf(job.id)}~`, fileOf(job.id));
}

export function dequeue(id: string): void {
  rmSync(fileOf(id), { force: true });
}

/** Leaves a job in the queue for a time. Gives false if it was cancelled or resumed meanwhile. */
export async function waitInQueue(id: string, seconds: number): Promise<boolean> {
  const [file, end] = [fileOf(id), Date.now() + seconds * 1000];
  while (Date.now() <= end) {
    await setTimeout(Math.min(end - Date.now() + 1, REMOVAL_NOTICED_MS));
    if (!existsSync(file)) return false;
  }
  dequeue(id);
  return true;
}

export function queuedJob(id: string): Queued | undefined {
  return entries(id)[0]?.job;
}

export function listQueue(query: URLSearchParams): Queued[] {
  const [args, kind] = [JSON.parse(query.get("args") ?? "{}"), query.get("job_kinds")];
  return entries()
    .map(({ job }) => job)
    .filter((job) => contains(job.args ?? {}, args) && (!kind || job.job_kind === kind))
    .filter((job) => (job.script_path ?? "").startsWith(query.get("script_path_start") ?? ""));
}

export function cancelChildren(parent: string): void {
  for (const { file, job } of entries()) if (job.parent_job === parent) rmSync(file, { force: true });
}

export function resume(id: string): void {
  for (const { file } of entries(id)) rmSync(file, { force: true });
}

function fileOf(id: string): string {
  return join(privateFolder("queue"), `${process.pid}.${id}`);
}

function entries(id = ""): { file: string; job: Queued }[] {
  const folder = privateFolder("queue");
  return readdirSync(folder).flatMap((name) => {
    if (name.endsWith("~") || !name.endsWith(id)) return [];
    const file = join(folder, name);
    try {
      process.kill(Number.parseInt(name, 10), 0);
      return [{ file, job: JSON.parse(readFileSync(file, "utf8")) }];
    } catch {
      // Its run was killed, or its sleep has just ended.
      rmSync(file, { force: true });
      return [];
    }
  });
}

/** PostgreSQL's `@>`. */
export function contains(whole: unknown, part: unknown): boolean {
  if (Array.isArray(part))
    return Array.isArray(whole) && part.every((item) => whole.some((own) => contains(own, item)));
  if (isRecord(part))
    return isRecord(whole) && Object.entries(part).every(([key, value]) => contains(whole[key], value));
  return whole === part;
}
