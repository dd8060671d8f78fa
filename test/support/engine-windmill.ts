import { readFileSync } from "node:fs";
import { cp, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { inject, vi } from "vitest";
import { errorIn } from "../../cli/runner/outcome.ts";
import { entryScripts, filesUnder, flows, nameOf } from "../../cli/sources.ts";
import type { Ended, Options, PostOptions } from "./engine.ts";
import { api, push, type Workspace } from "./windmill.ts";

const POLL_MS = 100;

const workspace = (): Workspace => inject("workspace");

/** Calls the API of the workspace that the tests run in, for what only a real server can show. */
export const call = (method: string, path: string, body?: unknown) => api(workspace(), method, path, body);

export async function start(name: string, args, resources, options: Options) {
  const { kind, path } = await prepare(name, resources, options);
  const given = kind === "p" ? { ...(await resourceDefaults(path, resources)), ...args } : args;
  const id = await call("POST", `jobs/run/${kind}/${path}?skip_preprocessor=true`, given);
  const done = ending(id);

  async function kill() {
    await call("POST", `jobs_u/queue/cancel/${id}`, { reason: "killed by a test" });
    await done;
  }
  return { done, kill, logsSoFar: (): Promise<string> => call("GET", `jobs_u/get_flow_all_logs/${id}`) };
}

export async function post(name: string, body, resources, options: PostOptions) {
  const { url, token, id } = workspace();
  const { kind, path } = await prepare(name, resources, options);
  const address = options.route ? `r/${await routeUrl(options.route)}` : `w/${id}/jobs/run_wait_result/${kind}/${path}`;
  const since = new Date().toISOString();
  const asForm = options.as === "form";
  const response = await fetch(`${url}/api/${address}`, {
    method: "POST",
    headers: { authorization: `Bearer ${token}`, ...(asForm ? {} : { "content-type": "application/json" }) },
    body: asForm ? new URLSearchParams(body) : JSON.stringify(body),
  });
  const text = await response.text();
  const isJson = response.headers.get("content-type")?.includes("json");
  const jobs = await call("GET", `jobs/completed/list?script_path_exact=${path}&created_after=${since}`);
  const logs = await Promise.all(jobs.map((job) => logsOf(job.id)));
  return { status: response.status, body: isJson ? JSON.parse(text) : text, logs: logs.join("") };
}

/** A request that is held would be stored, when its time comes, in the database of whichever test then runs. */
export async function cancelHeldRequests() {
  for (const { id } of await call("GET", "jobs/queue/list?script_path_exact=f/fantail/webhooks/store_held_request")) {
    await call("POST", `jobs_u/queue/cancel/${id}`, { reason: "its test has ended" });
  }
}

/** A route's address under `/api/r/`, once the server has loaded it, which can take a minute after a push. */
export async function routeUrl(route: string): Promise<string> {
  const trigger = (await call("GET", "http_triggers/list")).find(({ route_path }) => route_path === route);
  if (!trigger) throw new Error(`No HTTP trigger has the route ${route}`);
  const address = trigger.workspaced_route ? `${workspace().id}/${route}` : route;
  // With no token, a loaded route answers 401 and starts nothing.
  const isLoaded = async () => (await fetch(`${workspace().url}/api/r/${address}`, { method: "POST" })).status !== 404;
  await vi.waitUntil(isLoaded, { timeout: 70_000, interval: 500 });
  return address;
}

// Runs that a test starts side by side are prepared one after another.
let prepared: Promise<unknown> = Promise.resolve();

async function prepare(name: string, resources, options: Options) {
  const turn = prepared.then(async () => {
    await setResources(resources);
    if (options.workspace) await deployOwnItems(options.workspace);
  });
  prepared = turn.catch(() => {});
  await turn;
  const path = [...flows(), ...entryScripts()].find((source) => nameOf(source.path) === name)?.path ?? name;
  return { path, kind: (await call("GET", `flows/exists/${path}`)) ? "f" : "p" };
}

let resourcesSet: string | undefined;

/** As in a resources file, text is a variable and anything else a resource. */
async function setResources(wanted: Record<string, unknown>) {
  if (resourcesSet === JSON.stringify(wanted)) return;
  resourcesSet = JSON.stringify(wanted);
  for (const kind of ["resources", "variables"]) {
    for (const { path } of await call("GET", `${kind}/list?resource_type_exclude=state`)) {
      if (!(path in wanted)) await call("DELETE", `${kind}/delete/${path}`);
    }
  }
  for (const [path, value] of Object.entries(wanted)) {
    const kind = typeof value === "string" ? "variables" : "resources";
    const created = { path, value, description: "", is_secret: true, resource_type: nameOf(path) };
    if (await call("GET", `${kind}/exists/${path}`)) await call("POST", `${kind}/update/${path}`, { value });
    else await call("POST", `${kind}/create`, created);
  }
}

/** The resources that the script's form has picked when it opens. */
async function resourceDefaults(path: string, resources) {
  const { schema } = await call("GET", `scripts/get/p/${path}`);
  const defaults = Object.entries(schema?.properties ?? {}).map(([name, property]) => [name, property.default]);
  return Object.fromEntries(defaults.filter(([, value]) => String(value).replace("$res:", "") in resources));
}

let ownItemsDeployed: string | undefined;

async function deployOwnItems(folder: string) {
  const files = filesUnder(join(folder, "f")).filter((file) => /\.(ts|sh|py|yaml)$/.test(file));
  const contents = JSON.stringify(files.map((file) => [file, readFileSync(join(folder, "f", file), "utf8")]));
  if (ownItemsDeployed === contents) return;
  ownItemsDeployed = contents;
  const repo = await mkdtemp(join(tmpdir(), "fantail-repo-"));
  await cp(join(folder, "f"), join(repo, "f"), { recursive: true });
  const settings = { defaultTs: "bun", includes: ["f/**"], excludes: ["f/fantail/**"], keepDeleted: true };
  await writeFile(join(repo, "wmill.yaml"), JSON.stringify(settings));
  await push(workspace(), repo);
  await rm(repo, { recursive: true });
  // A script pushed without a lock cannot run until the server has made one.
  while ((await call("GET", "jobs/queue/list?job_kinds=dependencies,flowdependencies")).length > 0) {
    await setTimeout(POLL_MS);
  }
}

async function ending(id: string): Promise<Ended> {
  // The fault suite restarts the server in the middle of a run.
  const poll = () => call("GET", `jobs_u/completed/get_result_maybe/${id}`);
  while (!(await vi.waitFor(poll, { timeout: 60_000, interval: 500 })).completed) await setTimeout(POLL_MS);
  const job = await call("GET", `jobs_u/completed/get/${id}?no_logs=true`);
  const result = await call("GET", `jobs_u/completed/get_result/${id}`);
  const error = job.success ? undefined : errorIn(result);
  return { ok: job.success, skipped: job.is_skipped, result, error, logs: await logsOf(id) };
}

/** The log of a job, and of every job under it. */
async function logsOf(id: string): Promise<string> {
  const children = await call("GET", `jobs/completed/list?parent_job=${id}&order_desc=false&per_page=10000`);
  let logs = stripVTControlCharacters(await call("GET", `jobs_u/get_logs/${id}`));
  for (const child of children) logs += await logsOf(child.id);
  return logs;
}
