// Windmill's resources API: the --resources file, and the `state` resources in which alerts are remembered.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import type { IncomingMessage } from "node:http";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { json } from "node:stream/consumers";
import type { Run } from "./job.ts";
import { isRecord } from "./json.ts";

type States = Record<string, { value: unknown; edited_at: string }>;

const FOLDER = join(process.env.XDG_STATE_HOME || join(homedir(), ".local", "state"), "fantail");

export const RESOURCE_ROUTES: Record<string, (run: Run, rest: string, request: IncomingMessage) => unknown> = {
  "resources/get_value/": (run, path) => {
    const value = run.resources[path] ?? statesOf(run)[path]?.value;
    if (value === undefined) throw new Error(`Resource ${path} not found`);
    return value;
  },
  "resources/list": (run, _rest, request) => {
    const start = new URL(request.url ?? "", "http://127.0.0.1").searchParams.get("path_start");
    const states = Object.entries(statesOf(run)).filter(([path]) => start && path.startsWith(start));
    return states.map(([path, { edited_at }]) => ({ path, edited_at }));
  },
  "resources/create": async (run, _rest, request) => {
    const { path, value } = (await json(request)) as { path: string; value: unknown };
    if (path in statesOf(run)) throw new Error(`Resource ${path} already exists`);
    keep(run, path, value);
  },
  "resources/update_value/": async (run, path, request) =>
    keep(run, path, ((await json(request)) as { value: unknown }).value),
  "resources/delete/": (run, path) => keep(run, path, undefined),
};

/** Runs that alert the same address share their memory, so that one started by cron does not alert every hour. */
function fileOf({ resources }: Run): string | undefined {
  const settings = resources["f/fantail/settings"];
  const url = isRecord(settings) ? settings.alert_url : undefined;
  return url ? join(FOLDER, `${createHash("sha256").update(String(url)).digest("hex").slice(0, 16)}.json`) : undefined;
}

function statesOf(run: Run): States {
  const file = fileOf(run);
  if (file && existsSync(file)) return JSON.parse(readFileSync(file, "utf8"));
  return (run.states.get("resources") as States | undefined) ?? {};
}

function keep(run: Run, path: string, value: unknown): void {
  const states = statesOf(run);
  if (value === undefined) delete states[path];
  else states[path] = { value, edited_at: new Date().toISOString() };
  run.states.set("resources", states);
  const file = fileOf(run);
  if (!file) return;
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(`${file}.${run.id}`, JSON.stringify(states));
  renameSync(`${file}.${run.id}`, file);
}
