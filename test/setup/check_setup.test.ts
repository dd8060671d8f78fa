import { tmpdir } from "node:os";
import { expect, test } from "vitest";
import { run as runWith } from "../support/engine.ts";
import { scene, times } from "../support/scene.ts";

test("the invoice half alone: every resource is tried, and the stored words are counted", async () => {
  const { campaign, run, records, ministry } = await scene();
  times(3, () => campaign.submit("", campaign.issued()));
  campaign.submit("", campaign.issued(), { gov: { status: "審核通過" } });
  times(2, () => campaign.carrier(""));
  const { summary, findings, status_words } = await run("check_setup");
  expect(summary).toBe("All is well with invoice_store, tw_einvoice.");
  expect(findings.map(({ finding }) => finding).join(" ")).toMatch(
    /opens 2 of the 2 stored codes.*accepts app_id.*accepts signatures/,
  );
  expect(status_words).toEqual([
    { kind: "invoice", word: "審查中", means: "pending", count: 3 },
    { kind: "invoice", word: "審核通過", means: "approved", count: 1 },
    { kind: "carrier", word: "審查中", means: "pending", count: 2 },
  ]);
  expect([await records.find().toArray(), ministry.api.queries.size]).toEqual([campaign.records, 0]);
});

test("everything that is wrong is said at once, with how to mend it", async () => {
  const { campaign, attempt, account } = await scene({
    store: { secret_key: "not the secret" },
    account: { api_key: "not the key" },
  });
  campaign.submit("", campaign.issued(), { gov: { status: "已兌獎" } });
  campaign.carrier("");
  const { error } = await attempt("check_setup");
  expect(error.name).toBe("SetupError");
  expect(error.message.split("\n")).toEqual([
    expect.stringMatching(/^invoice_store: .*"已兌獎".*status_approved/),
    expect.stringMatching(/^invoice_store: secret_key opens none/),
    expect.stringMatching(/^tw_einvoice: .*Check api_key/),
    expect.stringContaining('invoice "已兌獎" (unknown): 1'),
  ]);
  account.app_id = "someone else";
  expect((await attempt("check_setup")).error.message).toContain("Check app_id");
});

test("the sensor half alone needs no MongoDB, and nothing at all is no success", async () => {
  const check = (resources) => runWith("check_setup", {}, resources);
  expect((await check({ "f/fantail/file_root": { path: tmpdir() } })).result.summary).toBe(
    "All is well with file_root.",
  );
  expect((await check({ "f/fantail/file_root": { path: "/no/such/folder" } })).error.message).toMatch(/^file_root: /);
  expect((await check({})).error.message).toContain("Create the resource f/fantail/invoice_store");
});
