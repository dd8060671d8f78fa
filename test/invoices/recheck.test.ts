import { expect, test } from "vitest";
import { daysAgo } from "../../cli/demo/campaign.ts";
import { termOf } from "../../scripts/lib/ministry/term.ts";
import { DAY, MINUTE, scene, times, until } from "../support/scene.ts";

const APPROVED = { gov: { status: "審核通過" } };

test("only an invoice of the range that was voided since loses its approval", async () => {
  const { campaign, ministry, run, db, read, expectVerdicts, callsAbout } = await scene();
  const invoices = times(6, () => campaign.issued({ day: daysAgo(10) }));
  const earlier = campaign.issued({ day: daysAgo(11) });
  const voided = campaign.submit("rejected voided", invoices[0]);
  const [returned, failing, spent] = invoices.slice(1).map((invoice) => campaign.submit("approved", invoice));
  const outside = campaign.submit("approved", earlier);
  await run("verify_invoices");
  campaign.submit("rejected voided", campaign.issued({ day: daysAgo(10), status: "註銷" }), {
    random_number: null,
    ...APPROVED,
  });
  for (const invoice of [invoices[0], invoices[2], invoices[3], earlier]) invoice.status = "作廢";
  invoices[1].status = "退回";
  campaign.trouble(failing, "gateway");
  await db
    .collection("fantail_calls")
    .updateOne({ _id: termOf(daysAgo(10)) + spent.data.invNum }, { $set: { calls: 90 } });
  const before = await read(returned);

  const result = await run("recheck_approved", { date_from: daysAgo(10), date_to: daysAgo(10).replaceAll("-", "") });
  await expectVerdicts();
  expect(result.by_reason).toEqual({ voided: 2, other_status: 1, http_error: 1, call_budget_spent: 1 });
  expect(result.summary).toBe("Rechecked 7 invoices: 5 still approved (3 without a clear answer), 2 rejected.");
  expect([callsAbout(outside).length, callsAbout(spent).length]).toEqual([1, 1]);
  expect(await read(returned)).toMatchObject(before);
  expect((await read(voided)).fantail.history).toMatchObject([
    { status: "approved" },
    { status: "rejected", reason: "voided", run_id: result.run_id, replaced: { status: "審核通過" } },
  ]);

  ministry.misbehave = () => undefined;
  const again = await run("recheck_approved", { date_from: daysAgo(10), skip_rechecked_within: 3600 });
  expect(again.by_reason).toEqual({ voided: 1, other_status: 1, call_budget_spent: 1 });
});

test("an outage withdraws nothing, and a kill halfway loses nothing", async () => {
  const { campaign, ministry, attempt, start, run, records, passTime, expectVerdicts } = await scene();
  times(30, () => campaign.submit("approved", campaign.issued(), APPROVED));
  times(30, () => campaign.submit("rejected voided", campaign.issued({ status: "作廢" }), APPROVED));
  ministry.misbehave = () => "html";
  expect((await attempt("recheck_approved")).error.name).toBe("OutageError");
  expect(await records.countDocuments({ "data.gov": APPROVED.gov })).toBe(60);

  ministry.calls.length = 0;
  ministry.misbehave = () => (ministry.calls.length > 30 ? "hang" : undefined);
  const doomed = await start("recheck_approved");
  await until(() => ministry.calls.length >= 40);
  await doomed.kill();
  ministry.misbehave = () => undefined;
  expect(await run("recheck_approved")).toMatchObject({
    more: true,
    summary: expect.stringMatching(/holds \d+ invoices/),
  });
  await passTime(2 * MINUTE);
  expect((await run("recheck_approved")).more).toBe(false);
  await expectVerdicts();
});

test("a void withdraws an approval whose day is off, and no other reply about another day does", async () => {
  const { campaign, run, expectVerdicts } = await scene();
  const month = daysAgo(60).slice(0, 8);
  for (const [expected, status] of [
    ["rejected voided", "作廢已確認"],
    ["approved", "已確認"],
  ]) {
    campaign.submit(expected, campaign.issued({ day: `${month}10`, status }), { ...APPROVED, invDate: `${month}11` });
  }
  await run("recheck_approved");
  await expectVerdicts();
});

test("repeating while there is more ends, although more than one run's invoices get no clear answer", async () => {
  const { campaign, run, callsAbout } = await scene();
  const made = times(3, () => campaign.submit("", campaign.issued({ status: "退回" }), APPROVED));
  const repeat = async () => (await run("recheck_approved", { limit: 2, skip_rechecked_within: 3600 })).more;
  expect([await repeat(), await repeat()]).toEqual([true, false]);
  expect(made.filter((record) => callsAbout(record).length === 0)).toEqual([]);
});

test("with a fixed rechecked_since, the loop ends although it takes days", async () => {
  const { campaign, ministry, run, passTime } = await scene();
  times(5, () => campaign.submit("", campaign.issued(), APPROVED));
  const rechecked_since = new Date(Date.now() - 10 * DAY).toISOString();
  const nextDay = async () => {
    await passTime(2 * DAY);
    return (await run("recheck_approved", { limit: 2, rechecked_since })).more;
  };
  expect([await nextDay(), await nextDay(), await nextDay(), ministry.calls.length]).toEqual([true, true, false, 5]);
});

test("a long row of voids among an older system's approvals is believed by those just rechecked", async () => {
  const { campaign, run, expectVerdicts } = await scene();
  const good = () => campaign.submit("approved", campaign.issued(), APPROVED);
  times(2, good);
  times(25, () => campaign.submit("rejected voided", campaign.issued({ status: "作廢" }), APPROVED));
  times(2, good);
  await run("recheck_approved", { concurrency: 1 });
  await expectVerdicts();
});
