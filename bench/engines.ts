// The two ways in which users run a script or flow, each timed from the caller's side.
import { setTimeout } from "node:timers/promises";
import { entryScripts, flows, nameOf } from "../cli/sources.ts";
import { api, createWorkspace, deleteWorkspace, deployFantail, type Workspace } from "../test/support/windmill.ts";
import { timedRun } from "./row.ts";
import { highest } from "./table.ts";

export interface Ran {
  seconds: number;
  peakMb: number | undefined;
  result: unknown;
}

export interface Engine {
  name: string;
  run(name: string, args: object, resources: object): Promise<Ran>;
}

export const NO_WINDMILL = "Set FANTAIL_TEST_WINDMILL to a scratch server on loopback, with 4 workers.";
export const hasWindmill = Boolean(process.env.FANTAIL_TEST_WINDMILL);

export const local: Engine = { name: "fantail run", run: timedRun };

const POLL_MS = 100;

export class Windmill implements Engine {
  readonly name = "Windmill";
  private resourcesSet = "";

  constructor(private readonly workspace: Workspace) {}

  call(method: string, path: string, body?: unknown): ReturnType<typeof api> {
    return api(this.workspace, method, path, body);
  }

  /** Calls one of fantail's routes, which the server can take a minute to load after a push. */
  async post(route: string, body: object): Promise<unknown> {
    for (let tries = 1; ; tries++) {
      try {
        return await this.call("POST", `/r/${this.workspace.id}/fantail/${route}`, body);
      } catch (error) {
        if (tries > 70 || !String(error).includes("answered 404")) throw error;
        await setTimeout(1000);
      }
    }
  }

  async use(resources: object): Promise<void> {
    if (this.resourcesSet === JSON.stringify(resources)) return;
    this.resourcesSet = JSON.stringify(resources);
    for (const [path, value] of Object.entries(resources)) {
      await this.call("POST", "resources/create?update_if_exists=true", { path, value, resource_type: nameOf(path) });
    }
  }

  async run(name: string, args: object, resources: object): Promise<Ran> {
    await this.use(resources);
    const flow = flows().find(({ path }) => nameOf(path) === name);
    if (flow) return this.runAt(`f/${flow.path}`, args);
    const script = entryScripts().find(({ path }) => nameOf(path) === name);
    const references = Object.keys(resources).map((path) => [nameOf(path), `$res:${path}`]);
    return this.runAt(`p/${script?.path}`, { ...Object.fromEntries(references), ...args });
  }

  /** Times a run from the request that starts it to its end, by the server's own record of that. */
  async runAt(address: string, args: object): Promise<Ran> {
    const began = Date.now();
    const id = await this.call("POST", `jobs/run/${address}`, args);
    while (!(await this.call("GET", `jobs_u/completed/get_result_maybe/${id}`)).completed) await setTimeout(POLL_MS);
    const job = await this.call("GET", `jobs_u/completed/get/${id}?no_logs=true`);
    const result = await this.call("GET", `jobs_u/completed/get_result/${id}`);
    if (!job.success) throw new Error(`${address} failed: ${JSON.stringify(result).slice(0, 1000)}`);
    const since = new Date(began).toISOString();
    const jobs: { mem_peak?: number; duration_ms: number; job_kind: string }[] = await this.call(
      "GET",
      `jobs/completed/list?created_after=${since}&per_page=1000`,
    );
    // Windmill reads a job's memory twice a second, so it has no true figure for a shorter one.
    const sampled = jobs.filter(({ job_kind, duration_ms }) => job_kind.endsWith("script") && duration_ms >= 1000);
    return {
      seconds: (Date.parse(job.started_at) + job.duration_ms - began) / 1000,
      peakMb: highest(sampled.map(({ mem_peak }) => (mem_peak ? mem_peak / 1024 : undefined))),
      result,
    };
  }
}

/** Pushes fantail to a workspace of its own. */
export async function onWindmill<Result>(work: (windmill: Windmill) => Promise<Result>): Promise<Result> {
  const workspace = await createWorkspace();
  try {
    await deployFantail(workspace);
    return await work(new Windmill(workspace));
  } finally {
    if (!process.env.FANTAIL_TEST_KEEP) await deleteWorkspace(workspace);
  }
}
