// The few calls of Windmill's API that scripts make, answered on loopback.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { messageOf } from "../../scripts/lib/platform/errors.ts";
import { find } from "./catalog.ts";
import { HISTORY_ROUTES, keptRun } from "./history.ts";
import type { Run } from "./job.ts";
import type { Args } from "./json.ts";
import { cancelChildren, listQueue } from "./queue.ts";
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
  "jobs/flow/user_states/": async ({ states }, key, request) =>
    request.method === "GET" ? states.get(key) : void states.set(key, await json(request)),
  "jobs/queue/list": (_run, _rest, request) => listQueue(JSON.parse(queryOf(request).get("args") ?? "{}")),
  // Nothing is kept of a job that has ended.
  "jobs/completed/list": () => [],
  "jobs_u/get_args/": (run, id) => run.running.get(id),
  "jobs_u/get/": jobById,
  "jobs_u/queue/cancel/": (_run, id) => cancelChildren(id),
  "jobs/run/p/": runLater,
};

function jobById(run: Run, id: string): unknown {
  const script = run.running.has(id) && { args: run.running.get(id), scheduled_for: new Date(run.startedAt) };
  const job = run.flows.get(id) ?? (script || keptRun(id)) ?? listQueue().find((queued) => queued.id === id);
  if (!job) throw new Error(`Job ${id} not found`);
  return { ...keptRun(id), ...job };
}

/** A job that is still to come when the process ends is dropped. */
async function runLater(run: Run, path: string, request: IncomingMessage): Promise<string> {
  const [script, args, id] = [find(path, "script"), (await json(request)) as Args, randomUUID()];
  const seconds = Number(queryOf(request).get("scheduled_in_secs"));
  setTimeout(() => runScript(run, script, "main", args, { WM_JOB_ID: id, WM_ROOT_JOB_ID: id }), seconds * 1000).unref();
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
