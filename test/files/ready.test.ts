import { execFile } from "node:child_process";
import { chmodSync, mkdirSync, renameSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test, vi } from "vitest";
import { BUN_FLAGS, bunPath } from "../../bin/bun.js";
import { checkFileRoot, fileUnder } from "../../scripts/lib/platform/paths.ts";
import { timeOf } from "../../scripts/lib/platform/time.ts";
import { onDisk } from "../../scripts/lib/sources/files/disk.ts";
import { fileSource } from "../../scripts/lib/sources/files/source.ts";
import { scratchRoot } from "../sensors/support.ts";
import { run } from "../support/engine.ts";
import { contentsOf, outcome, poke, READY_CASES } from "./support.ts";

test.each(READY_CASES)("of %j, %j gives %j", async (names, question, expected) => {
  expect(await outcome(onDisk({ path: scratchRoot(contentsOf(names)).root }), question)).toEqual(expected);
});

test("a file or marker from before newer_than does not count", async () => {
  const { root } = scratchRoot({ "a.csv": "x", "b.csv": "x", _SUCCESS: "" });
  for (const name of ["a.csv", "_SUCCESS"]) utimesSync(join(root, name), 0, new Date("2024-06-16T22:00Z"));
  const given = (question) => outcome(onDisk({ path: root }), { path: "*.csv", newer_than: 3600, ...question });
  expect(await given({})).toEqual(["b.csv"]);
  expect(await given({ path: "a.csv" })).toBe("is older than newer_than allows");
  expect(await given({ marker: "_SUCCESS" })).toBe("has no new marker _SUCCESS yet");
  expect(await given({ marker: "_SUCCESS", newer_than: 7200 })).toEqual(["a.csv", "b.csv"]);
});

test("a list that is cut short says so", async () => {
  const files = Array.from({ length: 10_001 }, (_, n) => ({ path: `${n}`, size: 1 }));
  const storage = { ...onDisk({ path: "/" }), list: () => ({ files, forbidden: [], misnamed: [] }) };
  const { value } = await poke(storage, { path: "*", stable_for: 0 });
  expect([value.count, value.files.length, value.truncated]).toEqual([10_001, 10_000, true]);
});

test.each([
  [{ path: "s3://bucket/key" }, /^path: s3:\/\/ .* Use wait_for_s3/],
  [{ path: "sftp://host/a.csv" }, /^path: sftp:\/\//],
  [{ path: "{1..9999999}" }, /^path: its braces/],
  [{ path: "{a,../b}" }, /^path: .* outside/],
  [{ path: "a", min_count: 0 }, /^min_count/],
])("%j is refused", async (question, message) => {
  await expect(poke(onDisk({ path: scratchRoot().root }), question)).rejects.toThrow(message);
});

test.runIf(process.platform === "linux")("a name that is not UTF-8 is given as the cause", async () => {
  const { root, resources } = scratchRoot({ "a.csv": "id\n1\n", "a.txt": "x" });
  writeFileSync(Buffer.concat([Buffer.from(`${root}/`), Buffer.from("\xb0\xa1.csv", "latin1")]), "id\n1\n");
  const args = { file_root: "$res:f/fantail/file_root", path: "*.csv" };
  expect((await run("poke_file", args, resources)).result).toMatchObject({
    ready: false,
    saw: expect.stringContaining("not UTF-8"),
  });
  expect((await run("count_rows", args, resources)).error?.message).toContain("not UTF-8");
  expect(await outcome(onDisk({ path: root }), { path: "*.txt" })).toEqual(["a.txt"]);
});

test("a root that goes away in mid-wait is not yet, and its return is noticed", async () => {
  const { root: top, put } = scratchRoot({ "share/other": "x" });
  const question = { file_root: { path: join(top, "share") }, path: "a.csv", stable_for: 0, min_count: 1 };
  const first = { time: timeOf("2024-06-17", "UTC"), limit: 60, now: Date.now };
  const last = await fileSource.check(question, first);
  renameSync(join(top, "share"), join(top, "away"));
  const later = { ...first, wait: { rules: { mode: "reschedule" }, last: { saw: last.saw, fault: true } } };
  await expect(fileSource.check(question, first)).rejects.toMatchObject({ name: "SetupError" });
  await expect(fileSource.check(question, later)).rejects.toMatchObject({ name: "OutageError" });
  expect(await fileSource.glance(question, later)).toBe(false);
  put("share/a.csv");
  expect(await fileSource.glance(question, later)).toBe(true);
});

test.skipIf(process.platform === "win32")("what the worker may not read is passed over or explained", async () => {
  const { root } = scratchRoot({ "in/a.csv": "id\n1\n", "theirs/b.csv": "id\n1\n", "in/secret.txt": "x" });
  mkdirSync(join(root, "lost+found"), { mode: 0 });
  for (const [name, mode] of [
    [".", 0o755],
    ["theirs", 0],
    ["in/secret.txt", 0],
  ])
    chmodSync(join(root, name), mode);
  onTestFinished(() => chmodSync(join(root, "theirs"), 0o755));
  // Root may read anything, so the work is done in a process that has given that up.
  const code = `
    import { checkFileRoot } from "../../scripts/lib/platform/paths.ts";
    import { countFiles } from "../../scripts/lib/sources/files/count.ts";
    import { onDisk } from "../../scripts/lib/sources/files/disk.ts";
    import { poke } from "./support.ts";
    if (process.getuid() === 0) process.setgid(65534), process.setuid(65534);
    const file_root = { path: ${JSON.stringify(root)} };
    const tries = [
      poke(onDisk(file_root), { path: "**/*.csv" }).then(({ saw }) => saw),
      poke(onDisk(file_root), { path: "theirs/b.csv" }),
      countFiles({ file_root, path: "**/*.csv" }),
      countFiles({ file_root, path: "in/secret.txt" }),
      checkFileRoot(file_root),
    ];
    console.log(JSON.stringify(await Promise.all(tries.map((one) => one.catch(String)))));`;
  const { stdout } = await promisify(execFile)(bunPath(), [...BUN_FLAGS, "-e", code], { cwd: import.meta.dirname });
  expect(JSON.parse(stdout)).toEqual([
    "**/*.csv is there (5 bytes), apart from theirs, which the worker may not read",
    ...Array(4).fill(expect.stringMatching(/^SetupError: The worker has no permission for .*unshare.*chown/)),
  ]);
});

test("under nsjail, no download goes to a folder that vanishes with the job", async () => {
  vi.stubEnv("HOME", "/tmp/bun");
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(() => fileUnder({ path: "/tmp" }, "a.csv")).toThrow(/runs under nsjail/);
  await expect(checkFileRoot({ path: join(scratchRoot().root, "unmounted") })).rejects.toThrow(/runs under nsjail/);
});
