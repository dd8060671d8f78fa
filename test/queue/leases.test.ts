import { expect, test } from "vitest";
import { daysAgo } from "../../cli/demo/campaign.ts";
import { deal } from "../../scripts/lib/queue/fetch.ts";
import { startJob } from "../faults/jobs.ts";
import { onWindmill } from "../support/engine.ts";
import { DAY, MINUTE, scene, times, until } from "../support/scene.ts";

test("overlapping runs never ask twice", async () => {
  const { campaign, ministry, run, save, expectVerdicts } = await scene();
  times(200, () => campaign.submit("approved", campaign.issued()));
  ministry.misbehave = () => ({ delayMs: 40 });
  await save();
  const runs = await Promise.all(times(3, () => run("verify_invoices", { batch_size: 100 })));
  await expectVerdicts();
  expect(ministry.calls).toHaveLength(200);
  expect(runs.reduce((sum, { by_status }) => sum + (by_status.approved ?? 0), 0)).toBe(200);
});

test("a killed run holds only a few records, and they come back within two minutes", async () => {
  const { campaign, ministry, start, run, records, passTime, expectVerdicts } = await scene();
  times(100, () => campaign.submit("approved", campaign.issued()));
  ministry.misbehave = () => "hang";
  const doomed = await start("verify_invoices");
  const leased = () => records.countDocuments({ "fantail.lease": { $exists: true } });
  // MongoDB would finish leasing the next chunk after the kill, and after the count.
  await until(async () => ministry.calls.length >= 10 && (await leased()) >= 20);
  await doomed.kill();
  ministry.misbehave = () => undefined;
  const held = await leased();
  expect(held).toBeLessThanOrEqual(30);
  expect((await run("verify_invoices")).by_status).toEqual({ approved: 100 - held });
  await passTime(2 * MINUTE);
  await run("verify_invoices");
  await expectVerdicts();
});

test("a person's decision or correction during the call wins", async () => {
  const { campaign, ministry, start, run, records, read, verdict } = await scene();
  const [decided, untouched] = times(2, () => campaign.submit("", campaign.issued()));
  const invoice = campaign.issued({ random: "1111" });
  const corrected = campaign.submit("", invoice, { random_number: "7777" });
  ministry.misbehave = () => ({ delayMs: 1500 });
  const running = await start("verify_invoices");
  await until(() => ministry.calls.length === 3);
  await records.updateOne({ _id: decided._id }, { $set: { "data.gov.status": "審核失敗" } });
  await records.updateOne({ _id: corrected._id }, { $set: { "data.random_number": "1111" } });
  expect((await running.done).result.by_status).toEqual({ approved: 1, skipped: 2 });
  expect(await Promise.all([decided, corrected, untouched].map(verdict))).toEqual(["rejected", "pending", "approved"]);
  expect((await read(decided)).fantail).toBeUndefined();
  ministry.misbehave = () => undefined;
  await run("verify_invoices");
  expect(await verdict(corrected)).toBe("approved");
});

test("young and waiting records never crowd out those that are due", async () => {
  const { campaign, run, verdict } = await scene();
  times(5, () => campaign.submit("", campaign.unissued({ day: daysAgo(4) })));
  await run("verify_invoices");
  times(2500, () => campaign.submit("", campaign.unissued({ day: daysAgo(1) })));
  const due = times(3, () => campaign.submit("", campaign.issued()));
  expect(await run("verify_invoices", { limit: 2 })).toMatchObject({ more: true, by_status: { approved: 2 } });
  expect(await run("verify_invoices", { limit: 2 })).toMatchObject({ more: false, by_status: { approved: 1 } });
  expect(await Promise.all(due.map(verdict))).toEqual(["approved", "approved", "approved"]);
});

test("a correction ends a wait, and a settled record that is set back to pending is checked afresh", async () => {
  const { campaign, run, records, read, verdict } = await scene();
  const invoices = times(3, () => campaign.issued({ day: daysAgo(4), random: "1111" }));
  const typos = [{ invNum: "ZZ00000001" }, { invDate: daysAgo(0) }, { random_number: "7777" }];
  const made = invoices.map((invoice, index) => campaign.submit("", invoice, typos[index]));
  await run("verify_invoices");
  expect(await Promise.all(made.map(verdict))).toEqual([
    "pending not_issued",
    "pending too_young",
    "rejected wrong_random_number",
  ]);
  for (const [index, { number, day, random }] of invoices.entries()) {
    const $set = {
      "data.invNum": number,
      "data.invDate": day,
      "data.random_number": random,
      "data.gov.status": "審查中",
    };
    await records.updateOne({ _id: made[index]._id }, { $set });
  }
  await run("verify_invoices");
  expect(await Promise.all(made.map(verdict))).toEqual(["approved", "approved", "approved"]);
  expect((await read(made[2])).fantail.history.map(({ status }) => status)).toEqual(["rejected", "approved"]);
});

test("a record that MongoDB will not write stops no other, and fails the run", async () => {
  const { campaign, db, attempt, save, verdict } = await scene();
  const made = times(5, () => campaign.submit("", campaign.issued()));
  await save();
  await db.command({ collMod: "Data", validator: { $nor: [{ _id: made[0]._id, "data.gov.status": "審核通過" }] } });
  expect((await attempt("verify_invoices")).error.message).toContain(String(made[0]._id));
  expect(await Promise.all(made.map(verdict))).toEqual(["pending", "approved", "approved", "approved", "approved"]);
});

test("the rate holds across jobs", async () => {
  const { campaign, ministry, run, save } = await scene({ account: { requests_per_second: 20 } });
  times(30, () => [campaign.submit("", campaign.issued()), campaign.carrier("")]);
  await save();
  await Promise.all([run("verify_invoices", { batch_size: 15 }), run("validate_carriers", { batch_size: 15 })]);
  expect(ministry.calls).toHaveLength(60);
  // A busy machine can only make the calls later, so this bound holds on any.
  expect(ministry.calls.at(-1).at - ministry.calls[0].at).toBeGreaterThan(2500);
});

test("batches hold each id once, and none is over its size", () => {
  for (const [count, batch_size, parallelism] of [
    [0, 5, 2],
    [1, 5, 2],
    [11, 5, 2],
    [5, 1, 4],
    [5000, 1000, 2],
  ]) {
    const ids = times(count, String);
    const batches = deal(
      ids.map((id) => [id]),
      { batch_size, parallelism },
    );
    expect(batches.flat().sort()).toEqual(ids.sort());
    expect(batches.filter(({ length }) => length === 0 || length > batch_size)).toEqual([]);
  }
});

test("the longest due go first, however many new records each run meets", async () => {
  const { campaign, ministry, run, records, passTime } = await scene();
  const late = times(5, () => campaign.unissued({ day: daysAgo(4) }));
  for (const invoice of late) campaign.submit("", invoice);
  await run("verify_invoices");
  for (const invoice of late) ministry.api.addInvoice(invoice);
  await passTime(8 * DAY);
  const fresh = times(10, () => campaign.submit("", campaign.issued()));
  fresh[9].created_timestamp = new Date(Date.now() - 30 * DAY);
  expect((await run("verify_invoices", { limit: 6 })).more).toBe(true);
  const approved = await records.distinct("data.invNum", { "data.gov.status": "審核通過" });
  expect(approved).toEqual([...late.map(({ number }) => number), fresh[9].data.invNum]);
});

test.skipIf(onWindmill)("Ctrl-C gives back the leases and the calls that were not sent", async () => {
  const { campaign, ministry, settings, account, db, records, save } = await scene({
    account: { requests_per_second: 5 },
  });
  times(100, () => campaign.submit("", campaign.issued()));
  await save();
  const job = await startJob(
    "verify_invoices",
    {},
    { "f/fantail/invoice_store": settings, "f/fantail/tw_einvoice": account },
  );
  await until(() => ministry.calls.length >= 3);
  job.interrupt();
  expect((await job.done).ok).toBe(false);
  const counted = await db.collection("fantail_calls").find().toArray();
  expect(counted.length).toBeGreaterThan(ministry.calls.length);
  expect(counted.reduce((sum, { calls }) => sum + calls, 0)).toBe(ministry.calls.length);
  expect(await records.countDocuments({ "fantail.lease": { $exists: true } })).toBe(0);
});
