import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { onWindmill, run, start } from "../support/engine.ts";
import { FANTAIL } from "../support/engine-local.ts";
import { hasShared, sharedSample } from "../support/shared.ts";
import { PATIENTLY, pokeLines, teamRepo } from "./support.ts";

const EXAMPLE = readFileSync(new URL("../../examples/enough_lines.sh", import.meta.url), "utf8");

/** A repo in which one script has been made a sensor by the one command. */
function sensorOf(file: string, code: string, ...flags: string[]) {
  const repo = teamRepo({ [`f/team/${file}`]: code });
  // With a lock, the server need not download a Python in order to make one.
  if (file.endsWith(".py"))
    repo.put(`f/team/${file.replace(".py", ".script.yaml")}`, 'summary: ""\nlock: "# py: 3.11\\n"\n');
  execFileSync(process.execPath, [FANTAIL, "sensor", `f/team/${file}`, ...flags], { cwd: repo.root, stdio: "pipe" });
  const path = `f/team/${file.replace(/\.\w+$/, "")}_sensor`;
  const options = { workspace: repo.root };
  return { ...repo, run: (args = {}) => run(path, args, {}, options), start: (args) => start(path, args, {}, options) };
}

describe("the Bash example", () => {
  const example = () => sensorOf("enough_lines.sh", EXAMPLE, "--retry-exit-code", "75");

  test("waits for its file, whatever the name holds, and hands on its last line", async () => {
    const sensor = example();
    const name = "a $(b) c.csv";
    sensor.put(name, "1\n");
    const { done } = await sensor.start({ file: join(sensor.root, name), at_least: 3, poke_interval: 0.1 });
    const seen = async () => (await run("list_waiting")).result.sensors.map(({ saw }) => saw);
    await expect.poll(seen, PATIENTLY).toContain("exit code 75, 1 of 3 lines");
    sensor.put(name, "1\n2\n3\n");
    const { result, logs } = await done;
    expect(result).toMatchObject({ status: "ready", value: "3" });
    expect(logs).toContain("Poke 1: exit code 75, 1 of 3 lines. Next poke in 0.1 s.");
  });

  test("fails at once on another exit code, even with soft_fail", async () => {
    const { error } = await example().run({ file: "a", at_least: "many", soft_fail: true });
    expect(error).toEqual({
      name: "CheckFailed",
      message: "The check ended with exit code 2, at_least must be a whole number",
    });
  });

  test("fails at once without its file", async () => {
    expect((await example().run()).error?.message).toContain("file is required");
  });

  test("is woken by its flow's path", async () => {
    const sensor = example();
    const { done } = await sensor.start({ file: join(sensor.root, "late.csv"), poke_interval: 3600 });
    const wake = async () => (await run("wake_sensors", { name: "f/team/enough_lines_sensor" })).result.woken;
    await expect.poll(wake, { timeout: 40_000 }).toBe(1);
    sensor.put("late.csv");
    const waking = setInterval(wake, 1500);
    expect((await done.finally(() => clearInterval(waking))).result.status).toBe("ready");
  });
});

test.each([
  [false, { ok: false, error: { name: "SensorTimeout" } }],
  [true, { ok: true, skipped: true }],
])("without retry_exit_code, any exit code is not yet (soft_fail %s)", async (soft_fail, ending) => {
  const ended = await sensorOf("absent.sh", "exit 3\n").run({ timeout: 0, soft_fail, mode: "poke" });
  expect(ended).toMatchObject(ending);
  expect(pokeLines(ended.logs).filter((line) => line.includes("exit code 3"))).toHaveLength(1);
});

test.skipIf(!hasShared).each([
  ["bash exit 127, retry_exit_code 1", "exit 127\n", ["--retry-exit-code", "1"]],
  ["bash cp949 bytes, utf-8", "printf '\\x8c\\x63\\n'\n", []],
])("%s ends as in Airflow", async (name, code, flags) => {
  const airflow = JSON.parse(sharedSample("airflow-3.1.8-results.json"))[name];
  const { error } = await sensorOf(`${name.replace(/\W+/g, "_")}.sh`, code, ...flags).run({ timeout: 0 });
  expect(error?.name).toBe(
    { false: "SensorTimeout", AirflowFailException: "CheckFailed", UnicodeDecodeError: "SetupError" }[airflow],
  );
});

test.each([
  ["a misspelt command", "crul example\n", "127"],
  ["a misspelt command in a condition", "if crul example; then exit 0; fi\nexit 1\n", "command not found"],
  ["a file that cannot be run", "touch tool\n./tool\n", "126"],
  ["bad syntax", "if true; then\n", "syntax error"],
])("%s fails at once, even with soft_fail", async (name, code, words) => {
  const { error } = await sensorOf(`${name.replaceAll(" ", "_")}.sh`, code).run({ soft_fail: true, timeout: 30 });
  expect(error).toEqual({ name: "CheckFailed", message: expect.stringContaining(words) });
});

test("a check of 12 s is ready with a timeout of 0", async () => {
  expect((await sensorOf("slow.sh", "sleep 12\n").run({ timeout: 0, soft_fail: true })).result.status).toBe("ready");
});

test("placeholders are filled at any depth, and a parameter date is the run's", async () => {
  const code = `export function main(date: string, paths: string[], fixed = "{yyyy}/{a,b}", timezone = 7) {
  return { ready: true, value: [date, paths, fixed, timezone] };
}`;
  const sensor = sensorOf("dated.ts", code);
  const { result } = await sensor.run({ date: "2024-03-01T09", offset: "-1d", paths: ["{yyyymmdd}{hh}", "{MM}"] });
  expect(result).toMatchObject({
    date: "2024-02-29T09",
    value: ["2024-02-29T09", ["2024022909", "02"], "2024/{a,b}", 7],
  });
  // A date in the script's own form is handed on, until a placeholder needs it.
  const own = { date: "17/06/2024", paths: [], timezone: 9 };
  expect((await sensor.run({ ...own, fixed: "a" })).result.value).toEqual(["17/06/2024", [], "a", 9]);
  expect((await sensor.run(own)).error.message).toContain("not 17/06/2024");
});

test("a script that hangs is cut off, and locally so is what it has started", async () => {
  const sensor = sensorOf("hangs.sh", 'file="$1"\nfor _ in {1..400}; do sleep 0.05; echo >> "$file"; done &\nwait\n');
  const file = join(sensor.root, "beats");
  const { error } = await sensor.run({ file, timeout: 0, poke_timeout: 1 });
  expect(error).toEqual({ name: "SensorTimeout", message: expect.stringContaining("cut off") });
  // Windmill ends the script alone.
  if (onWindmill) return;
  const beats = readFileSync(file).length;
  await setTimeout(500);
  expect(readFileSync(file).length).toBe(beats);
});

const PYTHON = `
from pathlib import Path

class OutageError(Exception):
    pass

def main(counter: str, timeout: int = 3):
    with open(counter, "a") as file:
        file.write("x")
    pokes = len(Path(counter).read_text())
    if pokes == 1:
        raise OutageError("busy")
    return pokes >= timeout and {"ready": True, "value": {"pokes": pokes}}
`;
const TYPESCRIPT = `
import { appendFileSync, statSync } from "node:fs";

export async function main(counter: string, timeout: number = 3) {
  appendFileSync(counter, "x");
  const pokes = statSync(counter).size;
  if (pokes === 1) throw Object.assign(new Error("busy"), { name: "OutageError" });
  return pokes >= timeout && { ready: true, value: { pokes } };
}
`;

describe.each([
  ["in_python.py", PYTHON],
  ["in_typescript.ts", TYPESCRIPT],
])("%s", (file, code) => {
  test("is poked through a fault and a false until it is ready", async () => {
    const sensor = sensorOf(file, code);
    const { result, logs } = await sensor.run({
      counter: join(sensor.root, "counter"),
      poke_interval: 0.1,
      timeout: 600,
    });
    expect(result).toMatchObject({ status: "ready", pokes: 3, value: { pokes: 3 } });
    expect(logs).toContain("Poke 1: busy.");
  });

  test("fails at once on any other error, unless it is told to retry", async () => {
    const sensor = sensorOf(file, code);
    const { error } = await sensor.run({ counter: join(sensor.root, "no/folder"), soft_fail: true });
    expect(error?.message).toMatch(/no such file/i);
    const retried = await sensor.run({ counter: join(sensor.root, "no/folder"), retry_on_error: true, timeout: 0 });
    expect(retried.error?.name).toBe("SensorTimeout");
  });
});

test("the command replaces a sensor, and no other flow", () => {
  const { root } = teamRepo({ "f/team/probe.sh": "true\n", "f/team/mine.flow/flow.yaml": "summary: mine\n" });
  const make = (...flags: string[]) =>
    execFileSync(process.execPath, [FANTAIL, "sensor", "f/team/probe.sh", ...flags], { cwd: root, stdio: "pipe" });
  make();
  make("--retry-exit-code", "9");
  expect(readFileSync(join(root, "f/team/probe_sensor.flow/flow.yaml"), "utf8")).toContain("value: 9");
  expect(() => make("--flow", "f/team/mine")).toThrow(/exists and is not a sensor/);
});

test("a TypeScript script's defaults hold, however they are written", async () => {
  const code = `const LEAST = 3;
export function main(product: number = 60 * 60, named = LEAST, negative = -1, optional?: number, iter: number = 7) {
  console.table([1]);
  process.stdout.write("noise\\n");
  return { ready: true, value: [product, named, negative, optional, iter] };
}`;
  const { result } = await sensorOf("defaults.ts", code).run({ optional: 5 });
  expect(result.value).toEqual([3600, 3, -1, 5, 7]);
});

test("a Python value that JSON lacks is null", async () => {
  const code = 'def main():\n    return {"ready": True, "value": [float("nan")]}\n';
  expect((await sensorOf("not_a_number.py", code).run()).result.value).toEqual([null]);
});

test.each([
  ["input_transforms: { atleast: { type: static, value: 100 } }", /atleast: is no parameter of .*file, at_least/],
  ["input_transforms: { at_least: 100 }", /must be \{ type: static/],
  ["retry-exit-code: 75", /retry-exit-code/],
])("YAML with %s is refused", (line, message) => {
  const yaml = `sensor:\n  script: f/team/enough_lines\n  ${line}\n`;
  const { root } = teamRepo({ "f/team/enough_lines.sh": EXAMPLE, "sensor.yaml": yaml });
  const make = () => execFileSync(process.execPath, [FANTAIL, "sensor", "sensor.yaml"], { cwd: root, stdio: "pipe" });
  expect(make).toThrow(message);
});

test.skipIf(onWindmill)("locally, a script imports its neighbours, and process.exit fails only its job", async () => {
  const python = sensorOf("imports.py", "from f.team.helper import READY\n\ndef main():\n    return READY\n");
  python.put("f/team/helper.py", "READY = True\n");
  const { result, logs } = await python.run({ timout: 0 });
  expect([result.status, logs]).toEqual(["ready", expect.stringContaining("Ignored: timout. The inputs of")]);
  const { error } = await sensorOf("exits.ts", "export function main() { process.exit(0); }").run();
  expect(error?.message).toContain("process.exit(0)");
});
