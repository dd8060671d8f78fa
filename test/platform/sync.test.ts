// What only a real server can show about `wmill sync push`.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { afterAll, describe, expect, inject, onTestFinished, test, vi } from "vitest";
import { packageJsonIn, readLock } from "../../cli/build/lock.ts";
import { entryScripts, sourcesIn } from "../../cli/sources.ts";
import { onWindmill } from "../support/engine.ts";
import { repoWith } from "../support/repo.ts";
import { api, createWorkspace, deployFantail, push, serverUrl, wmillFlags } from "../support/windmill.ts";

/** Windmill looks for importers to relock ten seconds after a script is deployed, and relocks them five later. */
const RELOCK_DELAY_MS = 16_000;
const COUNT_ROWS = "f/fantail/sensors/count_rows";

const emptiedWorkspace = () => createWorkspace(inject("workspace").id);

async function deployed(files = {}) {
  const workspace = await emptiedWorkspace();
  const repo = repoWith(files);
  await repo.fantail("install");
  await push(workspace, repo.path);
  const call = (method, path, body?) => api(workspace, method, path, body);
  const scripts = () => Promise.all(entryScripts().map(({ path }) => call("GET", `scripts/get/p/${path}`)));
  return { workspace, repo, call, scripts };
}

test("the suite refuses a server that is not on loopback", () => {
  expect(serverUrl("http://127.0.0.1:8000/")).toBe("http://127.0.0.1:8000");
  expect(() => serverUrl("http://127.0.0.1.example.com")).toThrow("loopback");
});

describe.runIf(onWindmill)("on Windmill", () => {
  afterAll(async () => deployFantail(await emptiedWorkspace()));

  test("the server keeps the tested locks, and a second push changes nothing", async () => {
    const { workspace, repo, call, scripts } = await deployed();
    await setTimeout(RELOCK_DELAY_MS);
    const state = async () => [
      await scripts(),
      await call("GET", "flows/list"),
      await call("GET", "folders/get/fantail"),
    ];
    const before = await state();
    expect(new Set(before[0].map(({ lock }) => lock))).toEqual(new Set([readLock()]));

    const { changes } = JSON.parse(await push(workspace, repo.path, "--dry-run", "--json-output"));
    // Listed because the server's copy names its owners. Nothing is sent for it.
    expect(changes.map(({ path }) => path)).toEqual(["f/fantail/folder.meta.yaml"]);
    await push(workspace, repo.path);
    expect(await state()).toEqual(before);
  });

  test("a script that is deployed again from the editor is locked to the tested versions", async () => {
    const { call } = await deployed();
    const path = "f/fantail/invoices/check_invoice";
    const { content, hash } = await call("GET", `scripts/get/p/${path}`);
    const edited = { path, content: `${content}\n// edited`, language: "bun", summary: "", description: "" };
    const next = await call("POST", "scripts/create", { ...edited, parent_hash: hash });
    const lock = await vi.waitUntil(async () => (await call("GET", `scripts/get/h/${next}`)).lock, 60_000);
    const relocked = JSON.parse(packageJsonIn(lock)).dependencies;
    expect(relocked).toHaveProperty("mongodb");
    expect(JSON.parse(packageJsonIn(readLock())).dependencies).toMatchObject(relocked);
  });

  test("a push leaves the user's items, sharing and schedules alone, also with f/ missing", async () => {
    const { workspace, repo, call } = await deployed();
    const schedules = sourcesIn("flows/schedules", ".schedule.yaml").map(({ path }) => path);
    await repo.fantail("schedules", ...wmillFlags(workspace));
    const created = await call("GET", "schedules/list");
    expect(created.map(({ path, enabled }) => [path, enabled]).sort()).toEqual(schedules.map((path) => [path, false]));

    await call("POST", "schedules/setenabled/f/fantail/bike_list_daily", { enabled: true });
    await call("POST", "acls/add/folder/fantail", { owner: "g/all", write: false });
    await call("POST", "resources/type/create", { name: "theirs", schema: {} });
    await call("POST", "resources/create", { path: "f/fantail/file_root", resource_type: "file_root", value: {} });
    await call("POST", "variables/create", {
      path: "f/fantail/key",
      value: "secret",
      is_secret: true,
      description: "",
    });
    await call("POST", "scripts/create", {
      path: "f/fantail/mine",
      content: "echo",
      language: "bash",
      summary: "",
      description: "",
    });
    const lists = ["schedules", "resources", "resources/type", "variables", "scripts", "flows", "http_triggers"];
    const state = () =>
      Promise.all([...lists.map((list) => `${list}/list`), "folders/get/fantail"].map((path) => call("GET", path)));
    const before = await state();

    await push(workspace, repo.path);
    expect((await repo.fantail("schedules", ...wmillFlags(workspace))).code).toBe(0);
    rmSync(join(repo.path, "f"), { recursive: true });
    await push(workspace, repo.path);
    expect(await state()).toEqual(before);
  });

  test("in a repo whose pushes delete, resources made in Windmill survive, and so do the locks", async () => {
    const { workspace, repo, call, scripts } = await deployed({
      "wmill.yaml": "defaultTs: bun\nincludes: [f/**]\nincludeSchedules: true\n",
      "dependencies/package.json": '{ "dependencies": {} }',
      "a.csv": "a,b\n1,2\n",
    });
    // Windmill keeps it when the workspace is deleted, and would lock later tests' scripts by it.
    onTestFinished(() => call("POST", "workspace_dependencies/delete/bun"));
    await call("POST", "resources/create", {
      path: "f/fantail/file_root",
      resource_type: "file_root",
      value: { path: repo.path },
    });
    await repo.fantail("schedules", ...wmillFlags(workspace));
    const schedules = await call("GET", "schedules/list");
    await setTimeout(RELOCK_DELAY_MS);
    repo.write("dependencies/package.json", '{ "dependencies": { "p-map": "7.1.2" } }');
    await push(workspace, repo.path);
    await setTimeout(RELOCK_DELAY_MS);

    expect(await call("GET", "schedules/list")).toEqual(schedules);
    expect(new Set((await scripts()).map(({ lock }) => lock))).toEqual(new Set([readLock()]));
    const args = { file_root: "$res:f/fantail/file_root", path: "a.csv" };
    expect(await call("POST", `jobs/run_wait_result/p/${COUNT_ROWS}`, args)).toMatchObject({ rows: 1 });
  });
});
