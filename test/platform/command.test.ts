import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { FANTAIL } from "../support/engine-local.ts";
import { example } from "../support/manual.ts";
import { repoWith } from "../support/repo.ts";

const repo = repoWith({
  "f/probe/noisy.ts": `export function main(size: number) {
    console.log("a log line");
    return { text: "x".repeat(size), left_out: undefined, from_env_file: process.env.FROM_ENV_FILE };
  }`,
  "f/probe/forever.ts": `export async function main() {
    console.log(process.pid);
    await new Promise(() => setInterval(() => {}, 1000));
  }`,
  "f/probe/tidy.ts": `export async function main() {
    const interrupted = new Promise((resolve) => process.once("SIGINT", resolve));
    console.log("working");
    await Promise.race([interrupted, Bun.sleep(60_000)]);
    await Bun.sleep(200);
    console.log("gave it back");
  }`,
  "f/probe/trap.sh": `trap 'sleep 0.2; echo gave it back; exit' INT; echo working; while :; do sleep 0.1; done`,
  ...Object.fromEntries(
    ["tidy", "trap"].map((name) => [
      `f/probe/${name}_twice.flow/flow.yaml`,
      `value:
    modules:
      - { id: first, value: { type: script, path: f/probe/${name} } }
      - { id: second, value: { type: script, path: f/probe/${name} } }`,
    ]),
  ),
  "f/probe/cached.flow/flow.yaml": `value:
    modules:
      - { id: first, value: { type: script, path: f/probe/noisy } }
      - { id: second, cache_ttl: 60, value: { type: identity } }`,
  ".env": "FROM_ENV_FILE=surprise",
  "bunfig.toml": 'preload = ["./missing.ts"]',
  "broken.json": '{ "f/fantail/tw_einvoice": { "api_key": topsecret } }',
  "data/sales.csv": "day,total\n1,20\n2,30\n",
});

test("the result alone goes to standard output, whole, and the folder's .env and bunfig.toml are not read", async () => {
  const { code, stdout, stderr } = await repo.fantail("run", "f/probe/noisy", "--args", '{"size":900000}');
  expect({ code, stderr }).toEqual({ code: 0, stderr: "a log line\n" });
  expect(JSON.parse(stdout)).toEqual({ text: "x".repeat(900_000), left_out: null, from_env_file: null });
});

test("the manual's run works, with a resources file saved with a byte order mark", async () => {
  const resources = example("docs/deploying.md", '"f/fantail/file_root"').replace("/srv/data", `${repo.path}/data`);
  repo.write("resources.json", `\uFEFF${resources}`);
  const line = example("docs/deploying.md", "fantail run count_rows").replace("npx fantail", `node "${FANTAIL}"`);
  const { code, stdout } = await repo.exec("sh", ["-c", line]);
  expect(code).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({ lines: 3, rows: 2 });
});

test.each([
  [["run", "count_row"], /count_row: there is no such script or flow.*count_rows/],
  [["run"], /NAME/],
  [["run", "count_rows", "--args", "{path:1}"], /--args: is not valid JSON/],
  [["run", "count_rows", "--args", "[]"], /--args: must be a JSON object/],
  [["run", "count_rows", "--resources", "absent.json"], /--resources: .*absent\.json/],
  [["run", "count_rows", "--resources", "broken.json"], /^InputError: --resources: is not valid JSON(?!.*topsecret)/s],
  [["run", "count_rows", "--arg", "{}"], /Unknown option '--arg'/],
  [["run", "verify_invoices"], /^SetupError: Resource f\/fantail\/invoice_store not found/m],
  [["run", "f/probe/cached"], /^Error: The local runner does not implement cache_ttl \(step second\)/],
  [["constructor"], /There is no command "constructor"/],
])("fantail %j fails and says why", async (argv, message) => {
  const { code, stderr } = await repo.fantail(...argv);
  expect(code).toBe(1);
  expect(stderr).toMatch(message);
});

test.each(["SIGINT", "SIGTERM", "SIGKILL"])("%s leaves no Bun behind", async (signal) => {
  const command = spawn(process.execPath, [FANTAIL, "run", "f/probe/forever"], { cwd: repo.path });
  const [bunPid] = await once(command.stderr, "data");
  expect(Number(bunPid)).toBeGreaterThan(0);
  command.kill(signal);
  // Bun shares the command's output pipes, which close only when both have ended.
  expect(await once(command, "close")).toEqual([null, signal]);
});

test.each(["tidy", "trap"])(
  "Ctrl-C waits for the script %s, which listens for it, and starts no other",
  async (name) => {
    const command = spawn(process.execPath, [FANTAIL, "run", `f/probe/${name}_twice`], {
      cwd: repo.path,
      detached: true,
    });
    let log = "";
    await once(
      command.stderr.on("data", (text) => {
        log += text;
      }),
      "data",
    );
    // As a terminal does, to the whole group.
    process.kill(-command.pid, "SIGINT");
    expect(await once(command, "close")).toEqual([null, "SIGINT"]);
    expect(log.match(/working|gave it back/g)).toEqual(["working", "gave it back"]);
  },
);

test.runIf(existsSync("/dev/full"))("a result that cannot be written fails the command", async () => {
  const { code, stderr } = await repo.exec("sh", [
    "-c",
    `node "${FANTAIL}" run f/probe/noisy --args '{"size":1}' >/dev/full`,
  ]);
  expect([code, stderr]).toEqual([1, expect.stringContaining("ENOSPC")]);
});
