// Windmill's list of runs, and its API that starts one. Each run is a file, so that later commands see it too.
import { existsSync, linkSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import type { IncomingMessage } from "node:http";
import { dirname, join } from "node:path";
import { json } from "node:stream/consumers";
import { DAY_MS } from "../../scripts/lib/platform/calendar.ts";
import { messageOf } from "../../scripts/lib/platform/errors.ts";
import type { Job } from "../../scripts/lib/platform/runs.ts";
import { FOLDER } from "../sources.ts";
import { find } from "./catalog.ts";
import type { Run } from "./job.ts";
import type { Args } from "./json.ts";
import { errorIn, type Outcome } from "./outcome.ts";
import { fileNameFor, privateFolder } from "./private-folder.ts";
import { contains } from "./queue.ts";
import { loadFlow } from "./supported.ts";

interface Kept extends Job {
  script_path: string;
  /** The process that runs it. */
  pid: number;
}

const KEPT_DAYS = 30;
const ID = /^[0-9a-f-]{36}$/;
const KILLED = { error: { name: "Canceled", message: "The command that ran it was ended" } };

const ended = new Map<string, Kept>();
const startedBy = new Map<string, Promise<unknown>[]>();

export const HISTORY_ROUTES: Record<string, (run: Run, rest: string, request: IncomingMessage) => unknown> = {
  "flows/list": (_run, _rest, request) => flowsAt(queryOf(request).get("path_exact") ?? ""),
  "jobs/run/f/": startFlow,
  "schedules/list": () => [],
  "jobs/list": (_run, _rest, request) => listRuns(queryOf(request)),
};

/** The folder that `fantail run` is called in stands for a workspace. What is kept for it goes here. */
export function workspaceFolder(name: string): string {
  const folder = join(privateFolder("workspaces"), fileNameFor(process.cwd()), name);
  mkdirSync(folder, { recursive: true });
  return folder;
}

/** Does a flow's run and keeps how it went. */
export async function recorded(run: Run, path: string, args: Args, work: () => Promise<Outcome>): Promise<Outcome> {
  // The inputs of fantail's undated flows can be a shopper's details.
  const mayKeep = !path.startsWith(`${FOLDER}/`) || loadFlow(find(path, "flow").file).schema?.order?.includes("date");
  const begun = runOf(run.id, path, mayKeep ? args : { date: args.date });
  write(begun);
  const outcome = await work();
  const is_skipped = outcome.stop === "skipped";
  write({ ...begun, success: outcome.ok || is_skipped, is_skipped, result: { error: errorIn(outcome.result) } });
  return outcome;
}

export async function flowsStartedBy(run: Run): Promise<void> {
  await Promise.all(startedBy.get(run.id) ?? []);
  startedBy.delete(run.id);
}

export function keptRun(id: string): Kept | undefined {
  if (ended.has(id) || !ID.test(id) || !existsSync(fileOf(id))) return ended.get(id);
  const kept: Kept = JSON.parse(readFileSync(fileOf(id), "utf8"));
  if (kept.success === undefined) return isAlive(kept.pid) ? kept : { ...kept, success: false, result: KILLED };
  if (Date.parse(kept.created_at) < Date.now() - KEPT_DAYS * DAY_MS) rmSync(fileOf(id), { force: true });
  else ended.set(id, kept);
  return ended.get(id);
}

async function startFlow(run: Run, path: string, request: IncomingMessage): Promise<string> {
  const [args, id] = [(await json(request)) as Args, queryOf(request).get("job_id") ?? crypto.randomUUID()];
  const { runByName } = await import("./run.ts");
  loadFlow(find(path, "flow").file);
  if (!ID.test(id)) throw new Error(`${id} is no job's id`);
  // A link fails if the name is taken, so of two commands that start one id, only one does.
  writeWhole(fileOf(id), runOf(id, path, {}), linkSync);
  const options = { id, log: run.log };
  const done = runByName(path, args, run.resources, options).catch((error) => run.log(messageOf(error)));
  startedBy.set(run.id, [...(startedBy.get(run.id) ?? []), done]);
  return id;
}

/** As on Windmill, a list with an end time has only runs that have ended. */
function listRuns(query: URLSearchParams): Kept[] {
  const args = JSON.parse(query.get("args") ?? "{}");
  const [after, before] = [query.get("started_after"), query.get("created_before")];
  return readdirSync(workspaceFolder("runs"))
    .flatMap((id) => keptRun(id) ?? [])
    .filter((kept) => kept.script_path === query.get("script_path_exact") && contains(kept.args, args))
    .filter((kept) => !after || kept.created_at >= after)
    .filter((kept) => !before || (kept.created_at <= before && kept.success !== undefined))
    .filter((kept) => !query.has("running") || (query.get("running") === "true" && kept.success === undefined))
    .sort((a, b) => b.created_at.localeCompare(a.created_at));
}

function runOf(id: string, script_path: string, args: Args): Kept {
  const now = new Date().toISOString();
  return { id, script_path, args, created_at: now, started_at: now, pid: process.pid };
}

function write(kept: Kept): void {
  writeWhole(fileOf(kept.id), kept, renameSync);
}

/** `place` puts the finished file under its name: a rename replaces one that is there, and a link fails. */
export function writeWhole(file: string, value: unknown, place: typeof renameSync): void {
  const part = join(dirname(file), `~${process.pid}`);
  writeFileSync(part, JSON.stringify(value));
  try {
    place(part, file);
  } finally {
    rmSync(part, { force: true });
  }
}

function fileOf(id: string): string {
  return join(workspaceFolder("runs"), id);
}

function flowsAt(path: string): { path: string }[] {
  try {
    return [{ path: find(path, "flow").path }];
  } catch {
    return [];
  }
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

function queryOf(request: IncomingMessage): URLSearchParams {
  return new URL(request.url ?? "", "http://127.0.0.1").searchParams;
}
