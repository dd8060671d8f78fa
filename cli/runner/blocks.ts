// Steps that hold other steps: loops and branches.
import pMap from "p-map";
import type { BranchAll, BranchOne, ForLoop, Step, WhileLoop } from "../openflow.ts";
import { holds, transformed } from "./expression.ts";
import type { Args } from "./json.ts";
import type { Outcome } from "./outcome.ts";
import { innerScope, namesIn, type Scope, withIteration } from "./scope.ts";
import { runSteps } from "./steps.ts";

/** A stop inside the chosen branch also stops the list that the branch is in. */
export async function runBranchOne(block: BranchOne, scope: Scope, names: Args): Promise<Outcome> {
  let steps = block.default;
  for (const branch of block.branches) {
    if (!(await holds(branch, names))) continue;
    steps = branch.modules;
    break;
  }
  if (steps.length === 0) return { ok: true, result: names.previous_result };
  return runSteps(steps, innerScope(scope, scope.input, "shared"));
}

export async function runBranchAll({ branches }: BranchAll, scope: Scope): Promise<Outcome> {
  const outcomes = await pMap(branches, ({ modules }) => runSteps(modules, innerScope(scope, scope.input, "shared")));
  return together(outcomes, (index) => branches[index]?.skip_failure);
}

/** Gives nothing for an empty list. In parallel, every round runs to its end whatever becomes of the others. */
export async function runForLoop(step: Step, loop: ForLoop, scope: Scope, names: Args): Promise<Outcome | undefined> {
  const values = await transformed(loop.iterator, names);
  if (!Array.isArray(values)) throw new Error(`The iterator of ${step.id} must give a list`);
  if (values.length === 0) return undefined;
  if (!loop.parallel) return runInTurn(step, loop, values, scope);

  const { parallelism = values.length } = loop;
  const concurrency = Number(typeof parallelism === "number" ? parallelism : await transformed(parallelism, names));
  const runRound = (value: unknown, index: number): Promise<Outcome> =>
    runSteps(loop.modules, innerScope(scope, withIteration(scope.input, { index, value }), "own"));
  return together(await pMap(values, runRound, { concurrency }), () => loop.skip_failures);
}

export function runWhileLoop(step: Step, loop: WhileLoop, scope: Scope): Promise<Outcome> {
  return runInTurn(step, loop, wholeNumbers(), scope);
}

/** A stop in a round, or the loop's own `stop_after_if`, ends the loop and nothing more. */
async function runInTurn(
  step: Step,
  loop: ForLoop | WhileLoop,
  values: Iterable<unknown>,
  scope: Scope,
): Promise<Outcome> {
  const results: unknown[] = [];
  for (const value of values) {
    const input = withIteration(scope.input, { index: results.length, value });
    const { ok, result, stop } = await runSteps(loop.modules, innerScope(scope, input, "shared"));
    results.push(result);
    if (!ok && !loop.skip_failures) return { ok, result: results };
    if (stop || (ok && (await holds(step.stop_after_if, namesIn(scope, result))))) break;
  }
  return { ok: true, result: results };
}

function together(outcomes: Outcome[], mayFail: (index: number) => boolean | undefined): Outcome {
  return {
    ok: outcomes.every(({ ok, stop }, index) => ok || stop === "skipped" || mayFail(index)),
    result: outcomes.map(({ result }) => result),
  };
}

function* wholeNumbers(): Iterable<number> {
  for (let next = 0; ; next++) yield next;
}
