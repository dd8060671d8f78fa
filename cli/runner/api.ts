// The few calls of Windmill's API that scripts make, answered on loopback.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { messageOf } from "../../scripts/lib/platform/errors.ts";
import { find } from "./catalog.ts";
import { HISTORY_ROUTES, keptRun } from "./history.ts";
import { identityOf, type Run } from "./job.ts";
import type { Args } from "./json.ts";
import { errorIn } from "./outcome.ts";
import { cancelChildren, contains, enqueue, listQueue, queuedJob, resume } from "./queue.ts";
import { resolved } from "./references.ts";
import { RESOURCE_ROUTES } from "./resources.ts";
import { runScript } from "./script.ts";

/** Each route is the start of a path after `/api/w/<workspace>/`, and is given the rest of it. */
const ROUTES: Record<string, (run: Run, rest: string, request: IncomingMessage) => unknown> = {
  "resources/get_value_interpolated/": (run, path) => resolved(`$res:${path}`, run.resources),
  ...RESOURCE_ROUTES,
  ...HISTORY_ROUTES,
  "job_metrics/set_progress/": () => null,
  "jobs/queue/scheduled_for/": (run) => run.startedAt,
  "jobs/flow/user_states/": userState,
  "jobs/queue/list": (run, _rest, request) => {
    const query = queryOf(request);
    const args = query.has("args") && query.get("running") === "true" && JSON.parse(query.get("args") ?? "");
    const scripts = args ? [...run.running].filter(([, given]) => contains(given, args)) : [];
    return [...listQueue(query), ...scripts.map(([id]) => ({ id, email: identityOf(run).email }))];
  },
  "users/whoami": () => ({ is_admin: true }),
  "folders/listnames": () => [],
  "jobs/job_signature/": () => "unsigned",
  "jobs_u/resume/": (_run, rest) => resume(rest.slice(0, rest.indexOf("/"))),
  // Nothing is kept of a job that has ended.
  "jobs/completed/list": () => [],
  "jobs_u/get_args/": (run, id) => run.running.get(id) ?? (run.flows.get(id) ?? queuedJob(id))?.args,
  "jobs_u/get/": jobById,
  "jobs_u/queue/cancel/": (_run, id) => cancelChildren(id),
  "jobs/run/p/": runLater,
};

function jobById(run: Run, id: string): unknown {
  const script = (run.running.has(id) || later.has(id)) && {
    args: run.running.get(id),
    scheduled_for: new Date(run.startedAt),
  };
  const [flow, queued, kept] = [run.flows.get(id), queuedJob(id), keptRun(id)];
  if (!(script || flow || queued || kept)) throw new Error(`Job ${id} not found`);
  return { ...queued, ...kept, ...flow, ...script, flow_status: { ...flow?.flow_status, ...queued?.flow_status } };
}

async function userState(_run: Run, rest: string, request: IncomingMessage): Promise<unknown> {
  const [id = "", key = ""] = rest.split("/");
  if (request.method === "GET") return queuedJob(id)?.flow_status?.user_states?.[key];
  const value = await json(request);
  const user_states = { ...queuedJob(id)?.flow_status?.user_states, [key]: value };
  return enqueue({ id, job_kind: "flow", flow_status: { user_states } });
}

/** The ids of the jobs that are queued for later or running. */
const later = new Set<string>();

/** A job that is still to come when its run ends is dropped. */
async function runLater(run: Run, path: string, request: IncomingMessage): Promise<string> {
  const [script, args, query] = [find(path, "script"), (await json(request)) as Args, queryOf(request)];
  const id = query.get("job_id") ?? randomUUID();
  if (later.has(id)) throw new Error(`Job with id ${id} already exists`);
  later.add(id);
  const delay =
    Date.parse(query.get("scheduled_for") ?? "") - Date.now() || Number(query.get("scheduled_in_secs")) * 1000;
  const place = { WM_JOB_ID: id, WM_ROOT_JOB_ID: id, WM_FLOW_JOB_ID: query.get("parent_job") ?? "" };
  const start = async (): Promise<void> => {
    const error = runs.has(run.id) && errorIn((await runScript(run, script, "main", args, place)).result);
    if (error && runs.has(run.id)) run.log(`${path} failed: ${error.message}`);
    later.delete(id);
  };
  setTimeout(start, Math.max(0, delay) + 1).unref();
  return id;
}

function queryOf(request: IncomingMessage): URLSearchParams {
  return new URL(request.url ?? "", "http://127.0.0.1").searchParams;
}

const TOKEN = randomUUID();
const runs = new Map<string, Run>();
let listening: Promise<void> | undefined;

export async function withApi<Result>(run: Run, work: () => Promise<Result>): Promise<Result> {
  listening ??= listen();
  await listening;
  runs.set(run.id, run);
  try {
    return await work();
  } finally {
    runs.delete(run.id);
  }
}

async function listen(): Promise<void> {
  const server = createServer(async (request, response) => {
    const [status, body] = await answer(request).catch((error) => [404, messageOf(error)] as const);
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body ?? null));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  // windmill-client reads these once, on import, so they are the same for every job.
  delete process.env.BASE_INTERNAL_URL;
  process.env.BASE_URL = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  process.env.WM_TOKEN = TOKEN;
}

async function answer(request: IncomingMessage): Promise<readonly [status: number, body: unknown]> {
  if (request.url === "/api/jobs/db_clock") return [200, Date.now()];
  const [, workspace = "", path = ""] = /^\/api\/w\/([^/]+)\/([^?]*)/.exec(request.url ?? "") ?? [];
  const run = runs.get(workspace);
  if (!run || request.headers.authorization !== `Bearer ${TOKEN}`) return [401, "Not authorized"];
  const route = Object.entries(ROUTES).find(([start]) => path.startsWith(start));
  if (!route) return [501, `The local runner does not implement ${path}`];
  const [start, respond] = route;
  return [200, await respond(run, decodeURIComponent(path.slice(start.length)), request)];
}
