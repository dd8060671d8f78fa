import { pathToFileURL } from "node:url";
import { type Entrypoint, type Parameter, parametersOf } from "../signature.ts";
import type { Source } from "../sources.ts";
import { bundled } from "./bundled.ts";
import { interruptible, unlessInterrupted } from "./interrupt.ts";
import { identityOf, type Run } from "./job.ts";
import { type Args, asStored, isRecord } from "./json.ts";
import { failureFrom, type Outcome } from "./outcome.ts";
import { runProgram } from "./programs.ts";
import { resolved } from "./references.ts";

/** Runs a script as a job. `place` holds the `WM_*` variables that say which job of which flow it is. */
export async function runScript(
  run: Run,
  script: Source,
  entrypoint: Entrypoint,
  args: Args,
  place: { WM_JOB_ID: string } & Record<string, string>,
  signal?: AbortSignal,
): Promise<Outcome> {
  await unlessInterrupted();
  const env = {
    WM_WORKSPACE: run.id,
    WM_USERNAME: process.env.USER || process.env.USERNAME || "local user",
    WM_PERMISSIONED_AS: identityOf(run).permissioned_as,
    WM_EMAIL: identityOf(run).email,
    WM_JOB_PATH: script.path,
    WM_SCHEDULED_FOR: new Date().toISOString(),
    ...place,
  };
  const job = { run, env };
  run.running.set(place.WM_JOB_ID, args);
  try {
    if (!script.file.endsWith(".ts")) {
      return await interruptible(job, () =>
        runProgram(script.file, resolved(args, run.resources, env) as Args, job, signal),
      );
    }
    const work = (await (bundled.scripts[script.file]?.() ?? import(pathToFileURL(script.file).href)))[entrypoint];
    if (typeof work !== "function") throw new Error(`${script.path} has no ${entrypoint} function`);
    const values = parametersIn(script.file, entrypoint).map(({ name }) =>
      resolved(structuredClone(args[name]), run.resources, env),
    );
    return outcomeOf(asStored(await interruptible(job, () => work(...values))));
  } catch (error) {
    return failureFrom(error);
  } finally {
    run.running.delete(place.WM_JOB_ID);
  }
}

export function parametersIn(file: string, entrypoint: Entrypoint): Parameter[] {
  return bundled.parameters[file]?.[entrypoint] ?? parametersOf(file, entrypoint);
}

/** A script can fail its job and still return data, such as a webhook's status code. */
function outcomeOf(result: unknown): Outcome {
  if (!isRecord(result) || typeof result.wm_failure !== "string") return { ok: true, result };
  return { ok: false, result: { ...result, error: { name: "ManualFailure", message: result.wm_failure } } };
}
