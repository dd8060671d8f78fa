import { exec } from "node:child_process";
import { once } from "node:events";
import { chmodSync, renameSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import { expect, onTestFinished, test, vi } from "vitest";
import { isLong } from "../faults/seed.ts";
import { scratchRoot, teamRepo } from "../sensors/support.ts";
import { startChat } from "../support/chat.ts";
import { onWindmill, start } from "../support/engine.ts";
import { call } from "../support/engine-windmill.ts";
import { contentsOf, READER } from "./support.ts";

const KILL_WORKER = onWindmill && process.env.FANTAIL_TEST_KILL_WORKER;
const LONG = { timeout: onWindmill ? 1_200_000 : 60_000, interval: onWindmill ? 2000 : 20 };

async function watching(files: string[], inputs: object, fails = (_path: string) => false) {
  const runs: string[] = [];
  const server = createServer(async (request, response) => {
    const path = await text(request);
    runs.push(path);
    response.writeHead(fails(path) ? 500 : 200).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const [folder, workspace, chat] = [scratchRoot(contentsOf(files)), teamRepo(READER).root, await startChat()];
  const url = `http://127.0.0.1:${server.address().port}/${crypto.randomUUID()}`;
  const args = { flow: "f/team/read", args: { url }, stable_for: 0.05, ...inputs };
  const begin = (more = {}) =>
    start(
      "on_new_files",
      { ...args, ...more },
      { ...folder.resources, ...chat.resources },
      { workspace, env: { XDG_STATE_HOME: workspace } },
    );
  async function poll() {
    const { result, error } = await (await begin()).done;
    expect(error).toBeUndefined();
    return result;
  }
  /** Polls until nothing runs. */
  const settle = () =>
    vi.waitFor(async () => {
      const polled = await poll();
      expect(polled.running).toBe(0);
      return polled;
    }, LONG);
  return { ...folder, url, runs, chat, begin, poll, settle };
}

test("a file is started once when it is new or changed, and ready", async () => {
  const { root, put, runs, poll, settle } = await watching(["in/20240616/old.csv"], { path: "in/{yyyymmdd}/*" });
  expect(await poll()).toMatchObject({ noted: 1, started: [] });
  put("in/20240616/late.csv");
  put("in/20240617/a.csv.part");
  put("in/20240617/empty.csv", "");
  expect(await settle()).toMatchObject({ waiting: 1 });
  expect(runs).toEqual(["in/20240616/late.csv"]);

  renameSync(join(root, "in"), join(root, "away"));
  await poll();
  renameSync(join(root, "away"), join(root, "in"));
  chmodSync(join(root, "in/20240616/late.csv"), 0o444);
  put("in/20240616/old.csv", "changed");
  await settle();
  expect(runs).toEqual(["in/20240616/late.csv", "in/20240616/old.csv"]);
});

test("a file that fails is tried three times and then alerts, once", async () => {
  const files = ["bad.csv", "flaky.csv", "$WM_JOB_ID"];
  const fails = (path) => path === "bad.csv" || runs.filter((run) => run === path).length < 2;
  const { root, runs, chat, poll, settle } = await watching(files, { path: "*", include_existing: true }, fails);
  expect(await settle()).toMatchObject({ failed: ["bad.csv"], problems: [expect.stringContaining("$WM_JOB_ID")] });
  rmSync(join(root, "$WM_JOB_ID"));
  expect(await poll()).toMatchObject({ started: [], failed: ["bad.csv"] });
  expect(runs.sort()).toEqual(["bad.csv", "bad.csv", "bad.csv", "flaky.csv", "flaky.csv"]);
  expect(chat.texts.filter((said) => said.includes("bad.csv"))).toEqual([
    expect.stringContaining("f/team/read failed for 1 file"),
  ]);
});

const FILES = Array.from({ length: onWindmill || isLong ? 500 : 100 }, (_, n) => `in/${n}.csv`).sort();

test.skipIf(KILL_WORKER)(
  `overlapping polls start one run for each of ${FILES.length} files`,
  { timeout: 2 * LONG.timeout },
  async () => {
    const { runs, poll, settle } = await watching(FILES, { path: "in", include_existing: true });
    await Promise.all([poll(), poll(), poll()]);
    expect(await settle()).toMatchObject({ waiting: 0, failed: [] });
    expect(runs.sort()).toEqual(FILES);
  },
);

// Needs two workers, so that the one that is killed has one of the polls.
test.runIf(KILL_WORKER)(
  "so they do when a worker is killed as they start them",
  { timeout: 2 * LONG.timeout },
  async () => {
    const { url, runs, begin, settle } = await watching(FILES, { path: "in", include_existing: true });
    const query = `script_path_exact=f/team/read&per_page=1000&args=${encodeURIComponent(JSON.stringify({ url }))}`;
    const polls = await Promise.all([begin(), begin(), begin()]);
    const queued = async () => (await call("GET", `jobs/queue/list?${query}`)).length;
    await vi.waitUntil(queued, { ...LONG, interval: 50 });
    await promisify(exec)(KILL_WORKER);
    await Promise.all(polls.map(({ done }) => done));
    expect(await settle()).toMatchObject({ waiting: 0, failed: [] });
    expect(await call("GET", `jobs/completed/list?${query}&success=true`)).toHaveLength(FILES.length);
    expect([...new Set(runs)].sort()).toEqual(FILES);
  },
);

test("a flow that does not exist is refused, and a poll that fails alerts", async () => {
  const { begin, chat } = await watching([], { path: "in" });
  expect((await (await begin({ flow: "f/team/gone" })).done).error?.message).toMatch(
    /^flow: there is no flow f\/team\/gone/,
  );
  expect(chat.texts).toEqual([expect.stringContaining("on_new_files for in and f/team/gone failed")]);
});
