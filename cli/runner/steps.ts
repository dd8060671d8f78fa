// Runs a list of steps by Windmill's rules for skipping, retrying, stopping and waiting.
import { messageOf } from "../../scripts/lib/platform/errors.ts";
import type { Call, Step, Stop } from "../openflow.ts";
import type { Entrypoint } from "../signature.ts";
import { runBranchAll, runBranchOne, runForLoop, runWhileLoop } from "./blocks.ts";
import { find } from "./catalog.ts";
import { holds, transformed } from "./expression.ts";
import type { Args } from "./json.ts";
import { errorIn, failure, failureFrom, type Outcome } from "./outcome.ts";
import { dequeue, waitInQueue } from "./queue.ts";
import { innerScope, namesIn, type Scope } from "./scope.ts";
import { runScript } from "./script.ts";
import { loadFlow } from "./supported.ts";
import { offerResume, retryDelay, sleep, wait, withTimeout } from "./waits.ts";

export async function runSteps(steps: Step[], scope: Scope, before: unknown = scope.input): Promise<Outcome> {
  let previous = before;
  const { run, jobId, parentId, input } = scope;
  const flow_status = { step: 0 };
  const scheduled_for = new Date(run.startedAt);
  run.flows.set(jobId, { parent_job: parentId, args: input, scheduled_for, raw_flow: { modules: steps }, flow_status });
  try {
    for (const [index, step] of steps.entries()) {
      flow_status.step = index;
      if (step.suspend) offerResume(scope);
      const names = namesIn(scope, previous);
      const skipped = await holds(step.skip_if, names);
      const outcome: Outcome = skipped ? { ok: true, result: previous } : await runWithRetries(step, scope, names);
      previous = outcome.result;
      scope.results.byStep.set(step.id, previous);
      if (outcome.stop || !(outcome.ok || step.continue_on_error)) return outcome;

      if (step.suspend && !skipped) await waitInQueue(jobId, step.suspend.timeout);
      if (step.sleep && !(await sleep(step.sleep, namesWithoutResults(scope, previous), scope.jobId))) {
        return failure("Canceled", "Job canceled");
      }
    }
    return { ok: true, result: previous };
  } catch (error) {
    return failure("InternalError", messageOf(error));
  } finally {
    run.flows.delete(jobId);
    dequeue(jobId);
  }
}

/** Windmill gives `sleep` and `retry_if` no `results`. */
function namesWithoutResults(scope: Scope, result: unknown): Args {
  return { flow_input: scope.input, result, previous_result: result };
}

async function runWithRetries(step: Step, scope: Scope, names: Args): Promise<Outcome> {
  for (let retries = 0; ; retries++) {
    const outcome = await runStep(step, scope, names);
    if (outcome.ok || outcome.stop || !step.retry) return outcome;
    const delay = retryDelay(step.retry, retries);
    const condition = step.retry.retry_if ?? { expr: "true" };
    if (delay === undefined || !(await holds(condition, namesWithoutResults(scope, outcome.result)))) return outcome;
    scope.run.log(`${step.summary ?? step.id} failed (${errorIn(outcome.result)?.message}); retrying in ${delay} s`);
    await wait(delay);
  }
}

async function runStep(step: Step, scope: Scope, names: Args): Promise<Outcome> {
  const { value } = step;
  const after = async (outcome: Outcome): Promise<Outcome> =>
    outcome.ok && !outcome.stop ? stopIf(step.stop_after_if, outcome, scope) : outcome;
  switch (value.type) {
    case "identity":
      return after({ ok: true, result: names.previous_result });
    case "script":
    case "flow":
      return after(await runCall(step, value, scope, names).catch(failureFrom));
    case "branchone":
      return after(await runBranchOne(value, scope, names));
    case "branchall":
      return stopIf(step.stop_after_all_iters_if, await runBranchAll(value, scope), scope);
    case "whileloopflow":
      return stopIf(step.stop_after_all_iters_if, await runWhileLoop(step, value, scope), scope);
    case "forloopflow": {
      const outcome = await runForLoop(step, value, scope, names);
      return outcome ? stopIf(step.stop_after_all_iters_if, outcome, scope) : after({ ok: true, result: [] });
    }
  }
}

async function stopIf(stop: Stop | undefined, outcome: Outcome, scope: Scope): Promise<Outcome> {
  if (!stop || !(await holds(stop, namesIn(scope, outcome.result)))) return outcome;
  if (stop.skip_if_stopped) return { ...outcome, stop: "skipped" };
  if (typeof stop.error_message !== "string") return { ...outcome, stop: "stopped" };
  return { ...failure("EarlyStopError", stop.error_message || `stop after if: ${stop.expr}`), stop: "stopped" };
}

async function runCall(step: Step, call: Call, scope: Scope, names: Args): Promise<Outcome> {
  const args: Args = {};
  for (const [name, transform] of Object.entries(call.input_transforms ?? {})) {
    args[name] = await transformed(transform, names);
  }
  if (call.type === "script") {
    const seconds = step.timeout ? Number(await transformed(step.timeout, names)) : 0;
    return withTimeout(seconds, (signal) => runScriptStep(step.id, call.path, "main", args, scope, signal));
  }

  const { modules } = loadFlow(find(call.path, "flow").file).value;
  // A subflow that stops, or is skipped, does not stop its parent.
  const { ok, result } = await runSteps(modules, { ...innerScope(scope, args, "own"), flowPath: call.path });
  return { ok, result };
}

export function runScriptStep(
  stepId: string,
  path: string,
  entrypoint: Entrypoint,
  args: Args,
  scope: Scope,
  signal?: AbortSignal,
): Promise<Outcome> {
  const place = {
    WM_JOB_ID: crypto.randomUUID(),
    WM_FLOW_JOB_ID: scope.jobId,
    WM_ROOT_FLOW_JOB_ID: scope.results.jobId,
    WM_ROOT_JOB_ID: scope.run.id,
    WM_FLOW_PATH: scope.flowPath,
    WM_FLOW_STEP_ID: stepId,
  };
  return runScript(scope.run, find(path, "script"), entrypoint, args, place, signal);
}
