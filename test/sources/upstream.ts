import { readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { teamRepo } from "../sensors/support.ts";
import { run, start } from "../support/engine.ts";

/** A user's flow that notes each date that it runs for. A date can be set to be "missing", "broken" or "held". */
export function upstream(states: Record<string, string>, resources = {}) {
  const flow = `f/team/daily_${crypto.randomUUID().slice(0, 8)}`;
  const { root, put } = teamRepo({ ran: "" });
  const file = (name) => JSON.stringify(join(root, name));
  put(
    `${flow}_step.ts`,
    `import { appendFileSync, readFileSync } from "node:fs";
export async function main(date: string) {
  appendFileSync(${file("ran")}, date + "\\n");
  const state = () => JSON.parse(readFileSync(${file("states")}, "utf8"))[date];
  while (state() === "held") await new Promise((resolve) => setTimeout(resolve, 50));
  if (state() === "broken") throw new Error(date + " is broken");
  return state() ?? "done";
}`,
  );
  const input_transforms = { date: { type: "javascript", expr: "flow_input.date" } };
  const step = {
    id: "load",
    value: { type: "script", path: `${flow}_step`, input_transforms },
    stop_after_if: { expr: 'result === "missing"', skip_if_stopped: true },
  };
  put(`${flow}.flow/flow.yaml`, JSON.stringify({ summary: "Load a day", value: { modules: [step] } }));
  function set(next) {
    put("next", JSON.stringify(next));
    renameSync(join(root, "next"), join(root, "states"));
  }
  set(states);
  return {
    flow,
    set,
    ran: () => readFileSync(join(root, "ran"), "utf8").split("\n").slice(0, -1),
    run: (name, args) => run(name, args, resources, { workspace: root }),
    start: (name, args) => start(name, args, resources, { workspace: root }),
  };
}
