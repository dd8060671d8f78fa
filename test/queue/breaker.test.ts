import { describe, expect, test } from "vitest";
import { main as checkBatch } from "../../scripts/invoices/check_invoice_batch.ts";
import { Failure } from "../../scripts/lib/ministry/failures.ts";
import { termOf } from "../../scripts/lib/ministry/term.ts";
import { afterOutage, afterOwnFailure } from "../../scripts/lib/queue/waits.ts";
import { DAY, HOUR, MINUTE, scene, times } from "../support/scene.ts";

const withoutBookkeeping = ({ fantail: _, ...record }) => record;

describe("a fault that every call meets fails the run early with its cause, and changes no record", () => {
  test.each([
    ["gateway", "OutageError", /HTTP 502/],
    ["hang", "OutageError", /did not answer in time/],
    [{ code: 950 }, "OutageError", /code 950/],
    [{ code: 903 }, "SetupError", /code 903/],
    [{ code: 998 }, "SetupError", /Check app_id/],
  ])("%o", async (mischief, name, message) => {
    const { campaign, ministry, attempt, run, records, db, expectVerdicts } = await scene();
    times(300, () => campaign.submit("approved", campaign.issued()));
    ministry.misbehave = () => mischief;
    const { error } = await attempt("verify_invoices", { batch_size: 75, request_timeout: 0.2 });
    expect([error.name, error.message]).toEqual([name, expect.stringMatching(message)]);
    expect(ministry.calls.length).toBeLessThanOrEqual(30);
    expect((await records.find().toArray()).map(withoutBookkeeping)).toEqual(campaign.records);
    const counted = await db.collection("fantail_calls").find().toArray();
    expect(counted.reduce((sum, { calls }) => sum + calls, 0)).toBe(ministry.calls.length);

    ministry.misbehave = () => undefined;
    await run("verify_invoices");
    await expectVerdicts();
  });
});

test("an outage is found in batches of one record too, and each run probes with other records", async () => {
  const { campaign, ministry, attempt } = await scene();
  times(24, () => campaign.submit("", campaign.issued()));
  ministry.misbehave = () => "html";
  expect((await attempt("verify_invoices", { batch_size: 1, parallelism: 4 })).error.name).toBe("OutageError");
  expect(ministry.calls.length).toBeLessThanOrEqual(12);
  expect((await attempt("verify_invoices", { limit: 3 })).error.name).toBe("OutageError");
  expect(Math.max(...ministry.api.queries.values())).toBe(1);
});

test("an outage that begins halfway keeps the verdicts so far", async () => {
  const { campaign, ministry, attempt, records } = await scene();
  times(200, () => campaign.submit("", campaign.issued()));
  ministry.misbehave = () => (ministry.calls.length > 50 ? "gateway" : undefined);
  expect((await attempt("verify_invoices")).error.name).toBe("OutageError");
  expect(await records.countDocuments({ "data.gov.status": "審核通過" })).toBe(50);
  // An answer that is read after the first failures starts their count again, once.
  expect(ministry.calls.length).toBeLessThanOrEqual(50 + 2 * 20);
});

test("old invoices that have spent their 99 queries do not jam the queue", async () => {
  const { campaign, ministry, run, expectVerdicts } = await scene();
  times(60, () => {
    const invoice = campaign.issued();
    ministry.api.queries.set(termOf(invoice.day) + invoice.number, 99);
    campaign.submit("pending too_many_queries", invoice);
  });
  times(5, () => campaign.submit("approved", campaign.issued()));
  await run("verify_invoices");
  await expectVerdicts();
});

test("a stuck invoice waits longer each time, and goes to a person after 30 failures of its own", async () => {
  const { campaign, run, passTime, callsAbout, records, verdict } = await scene();
  const stuck = campaign.trouble(campaign.submit("", campaign.issued()), "gateway");
  const callsAfter = async (ms) => {
    await passTime(ms);
    campaign.submit("", campaign.issued());
    await run("verify_invoices");
    return callsAbout(stuck).length;
  };
  expect([
    await callsAfter(0),
    await callsAfter(15 * MINUTE),
    await callsAfter(15 * MINUTE),
    await callsAfter(15 * MINUTE),
  ]).toEqual([1, 2, 2, 3]);
  await records.updateOne({ _id: stuck._id }, { $set: { "fantail.check.failures": 29 } });
  await callsAfter(DAY);
  expect(await verdict(stuck)).toBe("needs_review too_many_failures");
});

test("hourly runs through a month's outage leave a lone invoice most of its budget", () => {
  const callsIn = (hours, rule) => {
    let [place, due, calls] = [{}, 0, 0];
    for (let now = 0; now < hours * HOUR && due !== undefined; now += HOUR) {
      if (now < due) continue;
      const decision = rule(new Failure("timeout", ""), place, new Date(now));
      [place, due, calls] = [decision.state, decision.due_at?.getTime(), calls + 1];
    }
    return calls;
  };
  expect(callsIn(30 * 24, afterOutage)).toBeLessThan(45);
  expect(callsIn(365 * 24, afterOwnFailure)).toBe(30);
});

test("a wrong resource is named, and its password is not", async () => {
  const { campaign, attempt, settings, account } = await scene();
  campaign.submit("", campaign.issued());
  const { uri } = settings;
  const failure = async (changes, resource = settings) => {
    const before = { ...resource };
    Object.assign(resource, changes);
    const ended = await attempt("verify_invoices");
    Object.assign(resource, before, { collection: "Data" });
    expect(JSON.stringify(ended)).not.toContain("hunter2");
    return `${ended.error.name}: ${ended.error.message}`;
  };
  expect(await failure({ uri: uri.replace("//", "//app:hunter2%21@") })).toMatch(
    /^SetupError: MongoDB refused the login/,
  );
  expect(await failure({ uri: uri.replace("//", "//app:x@hunter2@") })).toMatch(/^SetupError: .*Percent-encode/);
  expect(await failure({ collection: "data" })).toMatch(/^SetupError: .*no collection "data"/);
  expect(await failure({ app_id: " " }, account)).toMatch(/^SetupError: Resource tw_einvoice.app_id/);
});

test("an invoice that could not be asked about is no sign that the ministry works", async () => {
  const { campaign, ministry, db, attempt } = await scene();
  const invoices = times(3, () => campaign.issued());
  for (const invoice of invoices) campaign.submit("", invoice, { gov: { status: "審核通過" } });
  await db.collection("fantail_calls").insertOne({ _id: termOf(invoices[0].day) + invoices[0].number, calls: 90 });
  ministry.misbehave = () => "gateway";
  expect((await attempt("recheck_approved")).error?.name).toBe("OutageError");
});

test("a run's stop outlasts another job's failed call", async () => {
  const { campaign, ministry, attempt, settings, account, save } = await scene();
  const ids = times(30, () => String(campaign.submit("", campaign.issued())._id));
  await save();
  ministry.misbehave = () => "gateway";
  const run = { id: "a run", started_at: new Date().toISOString() };
  const batch = (some) => checkBatch(settings, account, some, false, 1, 20, run);
  await expect(batch(ids.slice(0, 20))).rejects.toThrow("HTTP 502");
  expect((await attempt("check_invoice", { id: ids[20] })).error.name).toBe("OutageError");
  const calls = ministry.calls.length;
  await expect(batch(ids.slice(21))).rejects.toThrow("HTTP 502");
  expect(ministry.calls).toHaveLength(calls);
});

test("a call that hangs is cut off, although those that started with it have ended", async () => {
  const { campaign, ministry, run, save } = await scene();
  const invoices = times(40, () => campaign.issued());
  for (const invoice of invoices) campaign.submit("", invoice);
  ministry.misbehave = ({ invNum }) => (invNum === invoices[10].number ? "hang" : undefined);
  await save();
  const { by_status } = await run("verify_invoices", { concurrency: 2, request_timeout: 3 });
  expect(by_status).toEqual({ approved: 39, pending: 1 });
});
