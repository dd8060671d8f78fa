import { type Flow, type Step, stepsOf } from "../openflow.ts";

/**
 * A flow with every option written that the server would otherwise demand or fill in, so that a second push finds no
 * difference. Left out, a loop's `skip_failures` and a branch's `skip_failure` would be true there, and hide errors.
 */
export function spelledOut(source: Flow): Flow {
  const flow = structuredClone(source);
  for (const step of stepsOf(flow)) {
    for (const stop of [step.stop_after_if, step.stop_after_all_iters_if]) fill(stop, { skip_if_stopped: false });
    fill(step.retry?.constant, { seconds: 0 });
    fill(step.retry?.exponential, { multiplier: 1, seconds: 0, random_factor: null });
    spellOutValue(step.value);
  }
  return flow;
}

function spellOutValue(value: Step["value"]): void {
  if ("path" in value) fill(value, { input_transforms: {} });
  if (value.type === "whileloopflow") fill(value, { skip_failures: false });
  if (value.type === "forloopflow") {
    fill(value, { skip_failures: false, parallel: false });
    if (typeof value.parallelism === "number") value.parallelism = { type: "static", value: value.parallelism };
  }
  if ("branches" in value) {
    for (const branch of value.branches) fill(branch, { expr: "", parallel: true, skip_failure: false });
  }
}

function fill(options: object | undefined, defaults: object): void {
  if (options) Object.assign(options, { ...defaults, ...options });
}
