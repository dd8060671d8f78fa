import { appendFileSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { describe, expect, onTestFinished, test } from "vitest";
import { compactDay } from "../../scripts/lib/platform/calendar.ts";
import { pokeLines, scratchRoot, seoulDay } from "../sensors/support.ts";
import { onWindmill, run, start } from "../support/engine.ts";

/** Appends to a file until the test ends, and keeps its modification time old, as a copy that preserves times does. */
function keepWriting(file: string) {
  const timer = setInterval(() => {
    appendFileSync(file, "row\n");
    utimesSync(file, 0, 0);
  }, 30);
  onTestFinished(() => clearInterval(timer));
  return () => clearInterval(timer);
}

describe.each(["reschedule", "poke"])("in %s mode", (mode) => {
  test("a file that is there is ready at the first poke", async () => {
    const path = `in/${compactDay(seoulDay())}.csv`;
    const args = { mode, path: "in/{yyyymmdd}.csv", stable_for: 0.2 };
    const { result } = await run("wait_for_file", args, scratchRoot({ [path]: "12345" }).resources);
    expect(result).toMatchObject({ status: "ready", pokes: 1, path, value: { count: 1, files: [{ path, size: 5 }] } });
  });

  test("a file that never comes is a SensorTimeout, with a line for each poke", async () => {
    const args = { mode, path: "never.csv", poke_interval: 0.2, timeout: onWindmill ? 5 : 2 };
    const { error, logs } = await run("wait_for_file", args, scratchRoot().resources);
    expect(error?.name).toBe("SensorTimeout");
    const lines = pokeLines(logs);
    expect(lines.length).toBeGreaterThanOrEqual(3);
    expect(error?.message).toContain(`${lines.length} pokes: never.csv is not there`);
    expect(logs).toContain("Poke 1: never.csv is not there. Next poke in 0.2 s.");
  });

  test("a file that is still growing is not ready, and soft_fail skips", async () => {
    const { root, resources } = scratchRoot({ "growing.csv": "id\n" });
    keepWriting(join(root, "growing.csv"));
    const ended = await run("wait_for_file", { mode, path: "growing.csv", timeout: 1, soft_fail: true }, resources);
    expect(ended).toMatchObject({ ok: true, skipped: true, result: { status: "skipped", value: null } });
    expect(ended.result.summary).toContain("still being written");
  });

  test("a missing root fails at once, even with soft_fail", async () => {
    const resources = { "f/fantail/file_root": { path: join(scratchRoot().root, "unmounted") } };
    const { error } = await run("wait_for_file", { mode, path: "a.csv", soft_fail: true }, resources);
    expect(error).toEqual({ name: "SetupError", message: expect.stringContaining("unmounted does not exist") });
  });
});

test("poke mode notices a file as it lands, and waits until it is whole", async () => {
  const { root, put, resources } = scratchRoot();
  const { done, logged } = await start(
    "wait_for_file",
    { mode: "poke", path: "in/*/a.csv", poke_interval: 3600, stable_for: 1 },
    resources,
  );
  await logged("Poke 1:");
  put("in/new/a.csv", "");
  const stop = keepWriting(join(root, "in/new/a.csv"));
  // The copy takes twice as long as stable_for.
  await setTimeout(2000);
  stop();
  expect((await done).result.value.files).toEqual([
    { path: "in/new/a.csv", size: statSync(join(root, "in/new/a.csv")).size },
  ]);
});

test("a long stable_for is waited out between pokes, not in one", async () => {
  const { result, logs } = await run(
    "wait_for_file",
    { path: "a.csv", stable_for: 6 },
    scratchRoot({ "a.csv": "x" }).resources,
  );
  expect(result).toMatchObject({ status: "ready", pokes: 2 });
  expect(result.waited).toBeGreaterThanOrEqual(6);
  expect(logs).toContain("Poke 1: a.csv has not yet held still for 6 s");
});

test("every match is handed on, once there are enough, new enough and marked", async () => {
  const parts = Object.fromEntries(Array.from({ length: 150 }, (_, n) => [`out/2024061709/part-${n}.csv`, "x"]));
  const { root, put, resources } = scratchRoot({
    ...parts,
    "out/2024061709/old.csv": "x",
    "out/2024061709/b.log": "x",
  });
  utimesSync(join(root, "out/2024061709/old.csv"), new Date("2024-06-17T06:00Z"), new Date("2024-06-17T06:00Z"));
  const time = { date: "2024-06-17T10", offset: "-1h", timezone: "UTC", newer_than: 7200 };
  const args = {
    ...time,
    path: "out/{yyyymmdd}{hh}",
    marker: "_SUCCESS",
    ignore: "*.log",
    stable_for: 0.1,
    timeout: 0,
  };
  expect((await run("wait_for_file", args, resources)).error?.message).toContain("has no new marker _SUCCESS yet");
  put("out/2024061709/_SUCCESS", "");
  const { result } = await run("wait_for_file", { ...args, min_count: 150 }, resources);
  expect(result).toMatchObject({ date: "2024-06-17T09", value: { count: 150, truncated: false } });
  expect(result.value.files.map(({ path }) => path)).toEqual(Object.keys(parts).sort());
});

test("a file's name stays a name", async () => {
  const { result } = await run(
    "wait_for_file",
    { path: "*", stable_for: 0 },
    scratchRoot({ $WM_JOB_ID: "x" }).resources,
  );
  expect(result.value.files).toEqual([{ path: "$WM_JOB_ID", size: 1 }]);
});

test.each([
  [{ path: "../a.csv" }, "path"],
  [{ path: undefined }, "path"],
  [{ marker: "out/_SUCCESS" }, "marker"],
  [{ poke_interval: -1 }, "poke_interval"],
  [{ timeout: "soon" }, "timeout"],
  [{ mode: "deferrable" }, "mode"],
])("%o is refused", async (args, field) => {
  const { error } = await run(
    "wait_for_file",
    { path: "a.csv", soft_fail: true, ...args },
    scratchRoot({ "a.csv": "x" }).resources,
  );
  expect(error).toEqual({ name: "InputError", message: expect.stringMatching(`^${field}: `) });
});

test("a resource that is missing fails at once", async () => {
  const { error } = await run("wait_for_file", { path: "a.csv" }, {});
  expect(error).toEqual({ name: "SetupError", message: expect.stringContaining("f/fantail/file_root not found") });
});
