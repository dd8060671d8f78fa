import type { Run } from "./job.ts";
import type { Args } from "./json.ts";

/** What a list of steps runs in. In Windmill each such list (a flow, a branch, a round of a loop) is a job. */
export interface Scope {
  run: Run;
  jobId: string;
  parentId?: string;
  flowPath: string;
  input: Args;
  results: Results;
}

/**
 * The latest result of each step. A subflow and each round of a parallel loop keep their own and fall back on
 * those around them; branches and the rounds of other loops share one set, so a round sees the one before it.
 */
export interface Results {
  /** The job that keeps them. */
  jobId: string;
  byStep: Map<string, unknown>;
  outer?: Results;
}

/** The names that an expression can use, where `previous` is the result of the step before. */
export function namesIn({ input, results }: Scope, previous: unknown): Args {
  return {
    flow_input: input,
    previous_result: previous,
    result: previous,
    results: new Proxy({}, { get: (_, step: string) => resultOf(step, results) }),
  };
}

function resultOf(step: string, results: Results | undefined): unknown {
  if (!results) return null;
  return results.byStep.has(step) ? results.byStep.get(step) : resultOf(step, results.outer);
}

export function innerScope(scope: Scope, input: Args, results: "own" | "shared"): Scope {
  const jobId = crypto.randomUUID();
  const own = { jobId, byStep: new Map(), outer: scope.results };
  return { ...scope, jobId, parentId: scope.jobId, input, results: results === "own" ? own : scope.results };
}

/** A round's input: the loop's own, with `iter`, and an outer loop's moved to `iter_parent`. */
export function withIteration(input: Args, iter: unknown, key = "iter"): Args {
  return { ...(key in input ? withIteration(input, input[key], `${key}_parent`) : input), [key]: iter };
}
