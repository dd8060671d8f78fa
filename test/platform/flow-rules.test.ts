// Windmill's rules for flows. Run against a real server, these show that the local runner has the same ones.
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { spelledOut } from "../../cli/build/spell-out.ts";
import { PACKAGE_ROOT } from "../../cli/sources.ts";
import { post, run, start } from "../support/engine.ts";
import { repoWith } from "../support/repo.ts";

const js = (expr) => ({ type: "javascript", expr });
const echo = (id, value, options = {}, fail = "false") => ({
  id,
  value: { type: "script", path: "f/probe/echo", input_transforms: { value: js(value), fail: js(fail) } },
  ...options,
});
const loop = (over, modules, options = {}) => ({
  id: "loop",
  value: { type: "forloopflow", iterator: js(over), modules, ...options },
});
const skip = { stop_after_if: { expr: "true", skip_if_stopped: true } };
const after = echo("after", "({ saw: previous_result })");
const failing = echo("round", "flow_input.iter.value", {}, "flow_input.iter.value === 2");
const failed = { error: expect.objectContaining({ name: "ProbeError" }) };

/** Each case: the steps, and how the run ends. */
const CASES = {
  missing_input_is_null: [[echo("a", "[flow_input.nothing ?? null, flow_input.given]")], { result: [null, 1] }],
  missing_result_part_is_null: [[echo("a", "({})"), echo("b", "results.a.no.such")], { result: null }],
  schema_default_is_not_applied: [[echo("a", "flow_input.with_default")], { result: null }],
  references_resolve_at_depth: [
    [echo("a", "({ list: ['$res:f/probe/box'], text: '$var:f/probe/word' })")],
    { result: { list: [{ inner: "hello" }], text: "hello" } },
  ],
  skipped_step_hands_on: [
    [echo("a", "1"), echo("b", "2", { skip_if: { expr: "true" } }), after],
    { result: { saw: 1 } },
  ],
  stop_skips: [[echo("a", "1", skip), after], { ok: true, skipped: true, result: 1 }],
  stop_with_message_fails: [
    [echo("a", "1", { stop_after_if: { expr: "result === 1", error_message: "too few" } }), after],
    { ok: false, error: { name: "EarlyStopError", message: "too few" } },
  ],
  skipped_subflow_goes_on: [
    [{ id: "sub", value: { type: "flow", path: "f/probe/stop_skips" } }, after],
    { skipped: false, result: { saw: 1 } },
  ],
  stop_in_branch_stops_flow: [
    [
      {
        id: "pick",
        value: { type: "branchone", branches: [{ expr: "true", modules: [echo("a", "1", skip)] }], default: [] },
      },
      after,
    ],
    { skipped: true, result: 1 },
  ],
  failure_ends_flow: [
    [echo("a", "1", {}, "true"), after],
    { ok: false, error: { name: "ProbeError", message: "failed on 1" } },
  ],
  continue_on_error: [
    [echo("a", "1", { continue_on_error: true }, "true"), after],
    { ok: true, result: { saw: failed } },
  ],
  parallel_loop_runs_every_round: [
    [loop("[1, 2, 3]", [failing], { parallel: true, parallelism: js("flow_input.given + 1") }), after],
    { ok: false, result: [1, failed, 3] },
  ],
  loop_in_turn_ends_at_failure: [[loop("[1, 2, 3]", [failing]), after], { ok: false, result: [1, failed] }],
  loop_may_skip_failures: [
    [loop("[1, 2, 3]", [failing], { parallel: true, skip_failures: true }), after],
    { ok: true, result: { saw: [1, failed, 3] } },
  ],
  empty_loop_gives_empty_list: [[loop("[]", [failing], { parallel: true }), after], { result: { saw: [] } }],
  stop_after_all_rounds: [
    [
      { ...loop("[1, 3]", [failing]), stop_after_all_iters_if: { expr: "result.length === 2", skip_if_stopped: true } },
      after,
    ],
    { skipped: true, result: [1, 3] },
  ],
  while_loop_sees_last_round: [
    [
      {
        id: "loop",
        value: {
          type: "whileloopflow",
          modules: [
            echo("sum", "(results.sum ?? 0) + 10", { stop_after_if: { expr: "result >= 30" }, sleep: js("0.1") }),
          ],
        },
      },
      after,
    ],
    { skipped: false, result: { saw: [10, 20, 30] } },
  ],
  failed_branch_fails_after_the_others: [
    [
      {
        id: "both",
        value: {
          type: "branchall",
          parallel: true,
          branches: [{ modules: [echo("a", "1", {}, "true")] }, { modules: [echo("b", "2")] }],
        },
      },
      after,
    ],
    { ok: false, result: [failed, 2] },
  ],
};

const retried = (name) => [
  echo(
    "a",
    "'attempt'",
    { retry: { constant: { attempts: 2 }, retry_if: { expr: `result.error.name === "${name}"` } } },
    "true",
  ),
];

const FLOWS = {
  ...Object.fromEntries(Object.entries(CASES).map(([name, [modules]]) => [name, { modules }])),
  retried: { modules: retried("ProbeError") },
  not_retried: { modules: retried("OtherError") },
  asleep: { modules: [echo("a", "1", { sleep: js("600") }), after] },
  hook: {
    preprocessor_module: { id: "preprocessor", value: { type: "script", path: "f/probe/read_event" } },
    modules: [echo("a", "({ wm_status_code: 201, result: flow_input })")],
  },
};

const schema = { type: "object", properties: { with_default: { type: "number", default: 5 } } };
const repo = repoWith({
  "f/probe/echo.ts": `export async function main(value: unknown, fail: boolean) {
    console.log("echo " + JSON.stringify(value));
    if (fail) throw Object.assign(new Error("failed on " + value), { name: "ProbeError" });
    return value;
  }`,
  "f/probe/read_event.ts": `import { getResource } from "windmill-client";
  export async function preprocessor(event: any) {
    return { kind: event.kind, body: event.body, box: await getResource("f/probe/box") };
  }`,
  ...Object.fromEntries(
    Object.entries(FLOWS).map(([name, value]) => [
      `f/probe/${name}.flow/flow.yaml`,
      JSON.stringify(spelledOut({ summary: name, schema, value })),
    ]),
  ),
});
symlinkSync(join(PACKAGE_ROOT, "node_modules"), join(repo.path, "node_modules"));

const resources = { "f/probe/box": { inner: "$var:f/probe/word" }, "f/probe/word": "hello" };
const options = { workspace: repo.path };

test.each(Object.keys(CASES))("%s", async (name) => {
  expect(await run(`f/probe/${name}`, { given: 1 }, resources, options)).toMatchObject(CASES[name][1]);
});

test.each([
  ["retried", 3],
  ["not_retried", 1],
])("%s makes %i attempts", async (name, attempts) => {
  const { ok, logs } = await run(`f/probe/${name}`, {}, resources, options);
  expect(ok).toBe(false);
  expect(logs.match(/echo "attempt"/g)).toHaveLength(attempts);
});

test("only a webhook call runs the preprocessor, which gets a form's fields as text", async () => {
  expect((await run("f/probe/hook", { count: 1 }, resources, options)).result.result).toEqual({ count: 1 });
  expect(await post("f/probe/hook", { count: 1 }, resources, { ...options, as: "form" })).toMatchObject({
    status: 201,
    body: { kind: "webhook", body: { count: "1" }, box: { inner: "hello" } },
  });
});

test("a killed run ends as cancelled", async () => {
  const { done, kill } = await start("f/probe/asleep", {}, resources, options);
  await kill();
  expect(await done).toMatchObject({ ok: false, error: { name: "Canceled" } });
});
