// Living with sensors that wait: alerts, the list, and sensors side by side.
import { expect, onTestFinished, test, vi } from "vitest";
import { startChat } from "../support/chat.ts";
import { onWindmill, run, start } from "../support/engine.ts";
import { call } from "../support/engine-windmill.ts";
import { example } from "../support/manual.ts";
import { PATIENTLY, scratchRoot, teamRepo } from "./support.ts";

const MODES = ["reschedule", "deferred", "poke"];

test.each(MODES)("in %s mode a late sensor alerts once, is listed, and still ends ready", async (mode) => {
  const [chat, files] = [await startChat(), scratchRoot()];
  const resources = { ...files.resources, ...chat.resources };
  const args = { path: `late/${mode}/{yyyymmdd}.csv`, date: "2024-06-17", timezone: "Asia/Kathmandu", stable_for: 0 };
  const { done, kill } = await start(
    "wait_for_file",
    { ...args, mode, poke_interval: 1, late_after: 1.5, timeout: 600 },
    resources,
  );
  onTestFinished(kill);
  const path = `late/${mode}/20240617.csv`;
  const listed = async () =>
    (await run("list_waiting", {}, resources)).result.sensors.find((row) => row.waits_for.includes(path));
  await expect.poll(async () => (await listed())?.late, { ...PATIENTLY, interval: 1000 }).toBe(true);

  const row = await listed();
  expect(row).toMatchObject({ saw: expect.stringContaining("is not there"), link: expect.stringContaining("/run/") });
  const [since, next, deadline] = [row.since, row.next_poke, row.deadline].map((time) => Date.parse(time));
  expect([deadline - since, next > since, row.since.slice(-6)]).toEqual([600_000, true, "+05:45"]);
  expect(Math.abs(since - Date.now())).toBeLessThan(60_000);
  if (onWindmill) {
    const { flow_status } = await call("GET", `jobs_u/get/${/run\/([\w-]+)/.exec(row.link)[1]}`);
    expect(Object.values(flow_status.user_states)).toContainEqual(
      expect.objectContaining({ saw: row.saw, deadline: row.deadline }),
    );
  }

  files.put(path);
  expect((await done).result.status).toBe("ready");
  expect(chat.texts).toEqual([expect.stringMatching(/wait_for_file is late: .*20240617.csv/)]);
  expect(await listed()).toBeUndefined();
});

test.each(MODES)("when one joined sensor fails, one in %s mode does not wait on", async (mode) => {
  const [chat, files] = [await startChat(), scratchRoot()];
  const yaml = example("docs/sensors.md", "join_sensors").replace("value: deferred", `value: ${mode}`);
  const workspace = teamRepo({ "f/team/both.flow/flow.yaml": yaml }).root;
  const { error } = await run(
    "f/team/both",
    { timeout: MODES.indexOf(mode) + 1 },
    { ...files.resources, ...chat.resources },
    { workspace },
  );
  expect(error).toEqual({ name: "SensorTimeout", message: expect.stringContaining("orders/") });
  await vi.waitFor(() => expect(chat.texts).toEqual([expect.stringContaining("failed with SensorTimeout")]));
});
