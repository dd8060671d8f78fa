// A flow that uses more of OpenFlow than the runner has is refused before any step runs, never run differently.
import { type Flow, readFlow, type Step, stepsOf } from "../openflow.ts";
import { bundled } from "./bundled.ts";
import { find } from "./catalog.ts";

const FLOW = ["modules", "preprocessor_module", "failure_module"];
const STOP = ["expr", "skip_if_stopped", "error_message"];
const STEP_OPTIONS = {
  skip_if: ["expr"],
  retry: ["constant", "exponential", "retry_if"],
  suspend: ["required_events", "timeout", "continue_on_disapprove_timeout"],
  stop_after_if: STOP,
  stop_after_all_iters_if: STOP,
} satisfies Partial<Record<keyof Step, string[]>>;
const STEP = ["id", "summary", "value", "continue_on_error", "sleep", "timeout", ...Object.keys(STEP_OPTIONS)];
const VALUES: Record<Step["value"]["type"], string[]> = {
  identity: [],
  script: ["path", "input_transforms"],
  flow: ["path", "input_transforms"],
  forloopflow: ["iterator", "modules", "parallel", "parallelism", "skip_failures"],
  whileloopflow: ["modules", "skip_failures"],
  branchone: ["branches", "default"],
  branchall: ["branches", "parallel"],
};

const loaded = new Map<string, Flow>();

export function loadFlow(file: string): Flow {
  const known = loaded.get(file);
  if (known) return known;
  const flow = bundled.flows[file] ?? readFlow(file);
  const [unsupported] = [...otherKeys(flow.value, FLOW), ...stepsOf(flow).flatMap(unsupportedIn)];
  if (unsupported) throw new Error(`The local runner does not implement ${unsupported}. Run ${file} on Windmill.`);
  loaded.set(file, flow);
  for (const { value } of stepsOf(flow)) {
    if (value.type === "script") find(value.path, "script");
    if (value.type === "flow") loadFlow(find(value.path, "flow").file);
  }
  return flow;
}

function unsupportedIn(step: Step): string[] {
  const { value } = step;
  const parts = Object.hasOwn(VALUES, value.type)
    ? [
        ...otherKeys(step, STEP),
        ...Object.entries(STEP_OPTIONS).flatMap(([option, keys]) => otherKeys(Reflect.get(step, option), keys)),
        ...otherKeys(value, ["type", ...VALUES[value.type]]),
        // Windmill fails on this with an internal error. skip_failure and skip_failures do the job.
        ...(step.continue_on_error && "parallel" in value && value.parallel ? ["continue_on_error in parallel"] : []),
        ...(step.suspend && !(step.suspend.required_events === 1 && step.suspend.continue_on_disapprove_timeout)
          ? ["suspend that waits for approval"]
          : []),
        ...(step.timeout && value.type !== "script" ? ["timeout on anything but a script"] : []),
        ...(value.type === "branchall" && !value.parallel ? ["branchall without parallel"] : []),
      ]
    : [value.type];
  return parts.map((part) => `${part} (step ${step.id})`);
}

function otherKeys(part: object | undefined, known: string[]): string[] {
  return Object.keys(part ?? {}).filter((key) => !known.includes(key));
}
