// A workspace that version 0.1.0 was pushed to and is at work in, upgraded by the changelog's steps.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, onTestFinished, test, vi } from "vitest";
import { addEveryKind } from "../../cli/demo/campaign.ts";
import { typed } from "../intake/support.ts";
import { PATIENTLY, scratchRoot } from "../sensors/support.ts";
import { onWindmill } from "../support/engine.ts";
import { repoWith } from "../support/repo.ts";
import { scene } from "../support/scene.ts";
import { api, createWorkspace, deployFantail, push, wmillFlags } from "../support/windmill.ts";
import { checkOut, FORMAT_1, hasCommit } from "./release.ts";

const emptiedWorkspace = () => createWorkspace(inject("workspace").id);

test.runIf(onWindmill && hasCommit(FORMAT_1))("nothing is lost", { timeout: 600_000 }, async () => {
  const [old, workspace, files] = [checkOut(FORMAT_1), await emptiedWorkspace(), scratchRoot()];
  onTestFinished(async () => {
    old.remove();
    await deployFantail(await emptiedWorkspace());
  });
  const call = (method, path, body?) => api(workspace, method, path, body);
  const { campaign, ministry, records, run, post, expectVerdicts } = await scene({ resources: files.resources });
  const repo = repoWith({
    "f/team/folder.meta.yaml": "display_name: team\nowners: []\nextra_perms: {}\n",
    "f/team/enough_lines.sh": readFileSync("examples/enough_lines.sh", "utf8"),
  });
  await old.fantail(repo.path, "install");
  await old.fantail(repo.path, "sensor", "f/team/enough_lines.sh", "--retry-exit-code", "75");
  await push(workspace, repo.path, "--includes", "f/**");
  await old.fantail(repo.path, "schedules", ...wmillFlags(workspace));
  await call("POST", "schedules/setenabled/f/fantail/bike_list_daily", { enabled: true });
  addEveryKind(campaign);
  ministry.api.takesOldVersions = true;
  for (const flow of ["verify_invoices", "validate_carriers", "sync_carrier_invoices"]) await run(flow);
  const submission = typed(campaign.issued(), { phone: "0912345678" });
  const { id } = (await post("submit_invoice", submission)).body;

  const waits = { poke_interval: 10, timeout: 900 };
  const sensors = [
    await call("POST", "jobs/run/f/f/fantail/wait_for_file", { ...waits, path: "{yyyymmdd}.csv", date: "2024-06-17" }),
    await call("POST", "jobs/run/f/f/team/enough_lines_sensor", { ...waits, file: join(files.root, "20240617.csv") }),
  ];
  const states = () => Promise.all(sensors.map((job) => call("GET", `jobs/flow/user_states/${job}/fantail_wait`)));
  const pokedAfter = (earlier) =>
    vi.waitUntil(async () => (await states()).every((wait, at) => wait?.pokes > (earlier[at]?.pokes ?? 0)), PATIENTLY);
  await pokedAfter([]);
  const kept = async () => ({
    records: await records.find().toArray(),
    calls: [...ministry.api.queries].filter(([key]) => key.includes("AB")),
    deadlines: (await states()).map(({ deadline }) => deadline),
    resources: await call("GET", "resources/list?resource_type_exclude=state"),
  });
  const [before, schedules] = [await kept(), await call("GET", "schedules/list")];

  expect(await repo.fantail("install")).toMatchObject({ code: 0 });
  await push(workspace, repo.path, "--includes", "f/**");
  expect(await repo.fantail("schedules", ...wmillFlags(workspace))).toMatchObject({ code: 0 });
  await run("check_setup");
  expect(await call("GET", "schedules/list")).toEqual(expect.arrayContaining(schedules));
  await call("POST", "schedules/setenabled/f/fantail/wipe_carrier_requests", { enabled: true });
  expect((await run("wipe_carrier_requests")).wiped).toBeGreaterThan(0);
  expect(await call("GET", "apps/exists/f/fantail/console")).toBe(true);

  await run("verify_invoices");
  expect((await post("submit_invoice", submission)).body).toMatchObject({ id, status: "approved" });
  await pokedAfter(await states());
  expect(await kept()).toEqual(before);
  await expectVerdicts();
  files.put("20240617.csv");
  for (const job of sensors) {
    const ended = () => call("GET", `jobs_u/completed/get_result_maybe/${job}`);
    await expect.poll(ended, PATIENTLY).toMatchObject({ success: true, result: { status: "ready" } });
  }
});
