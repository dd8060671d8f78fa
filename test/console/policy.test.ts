import { expect, test, vi } from "vitest";
import { wordFor } from "../../app/words.ts";
import { APP, callProblems } from "../../cli/build/app.ts";
import { titleProblems } from "../../cli/build/problems.ts";
import { REASONS } from "../../scripts/lib/records/reasons.ts";
import { onWindmill } from "../support/engine.ts";
import { call } from "../support/engine-windmill.ts";
import { scene } from "../support/scene.ts";
import { api } from "../support/windmill.ts";
import { operator } from "./support.ts";

vi.hoisted(() => vi.stubGlobal("navigator", { language: "zh-TW" }));

const IN_REVIEW = { gov: { status: "待人工審核", reason: "other_status" } };
const DECIDE = "script/f/fantail/review/decide_by_hand";

test("the build's check finds a call that has drifted from its script, and titles that mislead", async () => {
  expect(await callProblems({ script: "gone", resources: [], inputs: [] })).toEqual(["gone does not exist"]);
  const script = "review/decide_by_hand";
  expect(await callProblems({ script, resources: [], inputs: ["invoice_store", "id"] })).toEqual([
    `${script} has no input id`,
    `${script} is not given action`,
    `${script} lets an operator choose the resource invoice_store`,
  ]);
  const titles = [
    { path: "a", summary: "Count rows", isStep: true },
    { path: "b", summary: "Step: count rows", isStep: true },
  ];
  expect(titleProblems(titles)).toEqual(['a is a step, so its title must start with "Step: "', "b has the title of a"]);
});

test("every reason has a Chinese label", () => {
  expect(Object.keys(REASONS).filter((reason) => !/\p{Script=Han}/u.test(wordFor(reason)))).toEqual([]);
});

test("the overview has the campaigns and the backlog, and the console's decisions overrule nobody", async () => {
  const { campaign, run, attempt, verdict } = await scene();
  const [record] = [campaign.submit("", campaign.issued(), IN_REVIEW), campaign.carrier("", IN_REVIEW)];
  campaign.submit("", campaign.issued());
  await run("save_campaign", { name: "tea" });
  expect(await run("read_overview")).toMatchObject({
    campaigns: [{ name: "tea", rounds: [] }],
    backlog: { pending: 1, needs_review: 2 },
  });
  const decision = { ids: [String(record._id)], only_in_review: true };
  await run("decide_by_hand", { ...decision, action: "reject" });
  expect((await attempt("decide_by_hand", { ...decision, action: "approve" })).error.message).toContain("changed");
  expect(await verdict(record)).toBe("rejected rejected_by_hand");
});

test.runIf(onWindmill)("an operator reads no secret, and runs nothing else and on nothing else", async (context) => {
  const user = await operator(context);
  const key = "a-secret-of-the-publisher";
  const { campaign, db, run, read, settings } = await scene({ resources: { "f/fantail/key": `"${key}"` } });
  const records = [1, 2].map(() => campaign.submit("", campaign.issued(), IN_REVIEW));
  await run("list_for_review");

  const secrets = ["resources/get_value_interpolated/f/fantail/tw_einvoice", "variables/get_value/f/fantail/key"];
  for (const path of secrets) {
    await call("GET", path);
    await expect(api(user, "GET", path)).rejects.toThrow(/answered 40[0134]/);
  }
  await expect(api(user, "POST", "jobs/run/f/f/fantail/list_for_review", {})).rejects.toThrow(/answered 40[0134]/);

  const execute = (body) => api(user, "POST", `apps_u/execute_component/${APP}`, { component: "decide", ...body });
  for (const other of [
    { path: "script/f/fantail/campaigns/write_export" },
    { raw_code: { language: "bash", content: "echo" } },
  ]) {
    await expect(execute({ ...other, args: {} })).rejects.toThrow("forbidden by policy");
  }

  const code = { content: 'throw new Error("other code ran");', language: "bun" };
  const smuggled = {
    invoice_store: { ...settings, database: `${db.databaseName}_other` },
    only_reason: "duplicate",
    _ENTRYPOINT_OVERRIDE: "other",
    _MODULES: { "main.ts": code, "wrapper.mjs": code },
  };
  for (const [at, note] of ["$jsonvar:f/fantail/key", "$WM_TOKEN"].entries()) {
    const id = await execute({ path: DECIDE, args: { action: "reject", ids: [records[at]._id], note, ...smuggled } });
    const ended = () => api(user, "GET", `jobs_u/completed/get_result_maybe/${id}`);
    await vi.waitUntil(async () => (await ended()).completed, { timeout: 60_000, interval: 200 });
    expect(await ended()).toMatchObject({ success: true });
    expect((await read(records[at])).fantail.history.at(-1)).toMatchObject({ status: "rejected", note });
    const job = JSON.stringify(await api(user, "GET", `jobs_u/get/${id}`));
    for (const hidden of [key, settings.uri, note]) expect(job).not.toContain(hidden);
  }
});
