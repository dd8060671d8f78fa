import { resourceTypeOf } from "../signature.ts";
import { FOLDER, type Source } from "../sources.ts";
import { withApi } from "./api.ts";
import { find, type Runnable } from "./catalog.ts";
import { flowsStartedBy, recorded } from "./history.ts";
import type { Run } from "./job.ts";
import { type Args, isRecord } from "./json.ts";
import { errorIn, type Outcome, type RunError } from "./outcome.ts";
import { parametersIn, runScript } from "./script.ts";
import { runScriptStep, runSteps } from "./steps.ts";
import { loadFlow } from "./supported.ts";

export interface RunOptions {
  /** The id of a run that another started through the API. */
  id?: string;
  /** Treat `args` as the body of a webhook call, which a flow's preprocessor reads first. */
  webhook?: boolean;
  /** Takes each line that a script logs. By default they go to standard error. */
  log?: (line: string) => void;
}

export interface RunResult {
  ok: boolean;
  skipped: boolean;
  result: unknown;
  error: RunError | undefined;
}

/** Runs a script or flow in this process. A failed run is a result; only one that cannot start is thrown. */
export async function runByName(
  name: string,
  args: Args,
  resources: Args,
  options: RunOptions = {},
): Promise<RunResult> {
  const runnable = find(name);
  const run: Run = {
    id: options.id ?? crypto.randomUUID(),
    resources,
    startedAt: Date.now(),
    states: new Map(),
    running: new Map(),
    flows: new Map(),
    log: options.log ?? console.error,
  };
  const input: Args = JSON.parse(JSON.stringify(args));
  if (!options.webhook && !options.id) pointOutUnknown(run, runnable, input);
  const { ok, result, stop } = await withApi(run, () =>
    runnable.kind === "flow"
      ? recorded(run, runnable.path, input, () => runFlow(run, runnable, input, options.webhook))
      : runScriptAlone(run, runnable, input),
  );
  await flowsStartedBy(run);
  const skipped = stop === "skipped";
  return { ok: ok || skipped, skipped, result, error: ok || skipped ? undefined : errorIn(result) };
}

/** Windmill passes over an argument that is no input, but on a command line it is most likely a typo. */
function pointOutUnknown(run: Run, runnable: Runnable, args: Args): void {
  const { kind, file, path } = runnable;
  const schema =
    kind === "flow" ? loadFlow(file).schema : { order: parametersIn(file, "main").map(({ name }) => name) };
  const inputs = [...new Set([...(schema?.order ?? []), ...Object.keys(schema?.properties ?? {})])];
  const unknown = Object.keys(args).filter((name) => !inputs.includes(name));
  if (schema && unknown.length > 0)
    run.log(`Ignored: ${unknown.join(", ")}. The inputs of ${path} are ${inputs.join(", ")}.`);
}

/** A resource that the arguments leave out is the one of its type in fantail's folder, as the script's form has it. */
function runScriptAlone(run: Run, script: Source, args: Args): Promise<Outcome> {
  const defaults = parametersIn(script.file, "main").flatMap((parameter) => {
    const path = `${FOLDER}/${resourceTypeOf(parameter)}`;
    return Object.hasOwn(run.resources, path) ? [[parameter.name, `$res:${path}`]] : [];
  });
  return runScript(
    run,
    script,
    "main",
    { ...Object.fromEntries(defaults), ...args },
    { WM_JOB_ID: run.id, WM_ROOT_JOB_ID: run.id },
  );
}

async function runFlow(run: Run, flow: Source, args: Args, webhook = false): Promise<Outcome> {
  const { modules, preprocessor_module: first, failure_module: handler } = loadFlow(flow.file).value;
  const scope = { run, jobId: run.id, flowPath: flow.path, input: args, results: { jobId: run.id, byStep: new Map() } };
  let outcome: Outcome = { ok: true, result: args };
  if (webhook && first?.value.type === "script") {
    scope.input = { event: { kind: "webhook", body: args, raw_string: null, headers: {}, query: {} } };
    outcome = await runScriptStep(first.id, first.value.path, "preprocessor", scope.input, scope);
    if (outcome.ok) scope.input = isRecord(outcome.result) ? outcome.result : {};
    else outcome.result = { error: { ...errorIn(outcome.result), step_id: first.id } };
  }
  if (outcome.ok) outcome = await runSteps(modules, scope);
  if (outcome.ok || outcome.stop === "skipped" || !handler) return outcome;
  return { ok: false, result: (await runSteps([handler], scope, outcome.result)).result };
}
