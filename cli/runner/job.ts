// Scripts run side by side in one process. Each still sees its own environment variables and writes to its own log.
import { AsyncLocalStorage } from "node:async_hooks";
import { format } from "node:util";
import type { Step } from "../openflow.ts";
import type { Args } from "./json.ts";

/** One call of `runByName`. */
export interface Run {
  /** The root job's id, which also serves as the run's workspace name. */
  id: string;
  resources: Args;
  startedAt: number;
  /** What the API keeps for this run alone. */
  states: Map<string, unknown>;
  /** The stored arguments of the scripts that are running, by job id. */
  running: Map<string, Args>;
  /** The flows, branches and rounds of loops that are running, by job id. */
  flows: Map<string, FlowJob>;
  log(line: string): void;
}

interface FlowJob {
  parent_job?: string;
  args: Args;
  scheduled_for: Date;
  raw_flow: { modules: Step[] };
  flow_status: { step: number };
}

/** Each run has resources of its own, and so counts as an identity of its own. */
export function identityOf(run: Run): { permissioned_as: string; email: string } {
  return { permissioned_as: `u/local-${run.id}`, email: "local@localhost" };
}

export interface Job {
  run: Run;
  /** Windmill's `WM_*` variables. */
  env: Record<string, string>;
}

const current = new AsyncLocalStorage<Job>();

export function asJob<Result>(job: Job, work: () => Result): Result {
  return current.run(job, work);
}

export function currentJob(): Job | undefined {
  return current.getStore();
}

process.env = new Proxy(process.env, {
  get: (env, name: string) => current.getStore()?.env[name] ?? env[name],
  set: (env, name, value) => Reflect.set(env, name, value),
});

for (const level of ["log", "info", "debug", "warn", "error", "table", "dir"] as const) {
  const outsideJobs = console[level].bind(console) as typeof console.log;
  console[level] = (...parts: unknown[]): void => {
    const job = current.getStore();
    if (job) current.exit(() => job.run.log(format(...parts)));
    else outsideJobs(...parts);
  };
}

// Standard output is for the run's result alone.
const write = process.stdout.write.bind(process.stdout);
process.stdout.write = (...parts: [string]): boolean =>
  current.getStore() ? process.stderr.write(...parts) : write(...parts);

const exit = process.exit.bind(process);
process.exit = (code): never => {
  if (current.getStore()) throw new Error(`The script called process.exit(${code ?? ""}); return a value instead`);
  return exit(code);
};
