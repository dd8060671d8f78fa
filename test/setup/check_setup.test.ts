import { tmpdir } from "node:os";
import { expect, test } from "vitest";
import { freePort } from "../../cli/server.ts";
import { startChat } from "../support/chat.ts";
import { run as runWith } from "../support/engine.ts";
import { scene, times } from "../support/scene.ts";

test("the invoice half alone: every resource is tried, and the stored words are counted", async () => {
  const { campaign, run, records, ministry } = await scene();
  times(3, () => campaign.submit("", campaign.issued()));
  campaign.submit("", campaign.issued(), { gov: { status: "審核通過" } });
  times(2, () => campaign.carrier(""));
  const { summary, findings, status_words } = await run("check_setup");
  expect(summary).toBe("All is well with invoice_store, tw_einvoice, run history.");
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

test("everything that is wrong is said at once, with how to fix it", async () => {
  const { campaign, attempt, account } = await scene({
    store: { secret_key: "not the secret" },
    account: { api_key: "not the key" },
  });
  campaign.submit("", campaign.issued(), { gov: { status: "已兌獎" } });
  campaign.carrier("");
  const { error, result } = await attempt("check_setup");
  expect(result.status_words).toContainEqual({ kind: "invoice", word: "已兌獎", means: "unknown", count: 1 });
  expect(error.message.split("\n")).toEqual([
    expect.stringMatching(/^invoice_store: .*"已兌獎".*status_approved/),
    expect.stringMatching(/^invoice_store: secret_key opens none/),
    expect.stringMatching(/^tw_einvoice: .*Check api_key/),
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

test("a new database passes and stays empty; a misspelt collection, a moved field and a retired version do not", async () => {
  const { run, attempt, db, records, settings, account, campaign } = await scene();
  expect((await run("check_setup")).findings[0].finding).toContain("is empty");
  expect(await db.listCollections({ name: "Data" }).toArray()).toEqual([]);

  const made = times(20, () => campaign.submit("", campaign.issued(), { randomNumber: "1234" }));
  for (const { data } of made) delete data.random_number;
  account.carrier_api_version = "1.0";
  expect((await attempt("check_setup")).error.message.split("\n")).toEqual([
    expect.stringMatching(/^invoice_store: .*fields\.random_number/),
    expect.stringMatching(/^tw_einvoice: .*set carrier_api_version/),
  ]);
  settings.collection = "data";
  expect((await attempt("check_setup")).error.message).toContain(
    `no collection "data", only ${records.collectionName}`,
  );
});

test("with MongoDB down the ministry is still tried, and each finding stands apart", async () => {
  const { attempt } = await scene({
    store: { uri: `mongodb://127.0.0.1:${await freePort()}/?serverSelectionTimeoutMS=200` },
  });
  const { ok, result } = await attempt("check_setup");
  expect([ok, result.summary]).toEqual([
    false,
    "Something is wrong with invoice_store. All is well with tw_einvoice, run history.",
  ]);
  expect(result.findings.slice(0, 2)).toMatchObject([
    { resource: "invoice_store", state: "wrong", finding: expect.stringContaining("cannot be reached") },
    { resource: "tw_einvoice", state: "ok" },
  ]);
});

test("settings are read strictly, a missing variable is named, and a test alert is sent when asked for", async () => {
  const chat = await startChat();
  const check = (value, args = {}) => runWith("check_setup", args, { "f/fantail/settings": value });
  expect((await check({ alerturl: "x" })).error.message).toContain("The nearest is alert_url");
  expect((await check({ alert_url: "$var:f/fantail/nowhere" })).error.message).toContain("f/fantail/nowhere");
  expect((await check({ alert_url: chat.alert_url }, { test_alert: true })).ok).toBe(true);
  expect(chat.texts).toEqual([expect.stringContaining("a test of fantail's alerts")]);
  chat.status = 404;
  const refused = await check({ alert_url: chat.alert_url }, { test_alert: true });
  expect(refused.error.message).toBe("settings: alert_url did not take the alert (HTTP 404).");
  expect(JSON.stringify(refused)).not.toContain(chat.alert_url);
});

test("a resource that was saved at another path is found", async () => {
  const { error } = await runWith("check_setup", {}, { "u/admin/file_root": { path: tmpdir() } });
  expect(error.message).toBe(
    "file_root: The flows read f/fantail/file_root, which does not exist. If you meant u/admin/file_root, edit it and change its path.",
  );
});
