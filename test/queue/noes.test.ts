// A row of noes is believed only of a ministry that has shown that it works.
import { describe, expect, test } from "vitest";
import { main as checkInvoice } from "../../scripts/invoices/check_invoice.ts";
import { DAY, scene, times } from "../support/scene.ts";

const REJECTED = { "data.gov.status": { $in: ["審核失敗", "綁定失敗"] } };

async function withControls() {
  const made = await scene();
  times(4, () => made.campaign.submit("approved", made.campaign.issued()));
  await made.run("verify_invoices");
  made.ministry.calls.length = 0;
  return made;
}

describe("a ministry that says no to everything stops the run early, and nobody is rejected", () => {
  test.each(["no", "no_details", { code: 915 }])("%o", async (lie) => {
    const { campaign, ministry, attempt, run, records, passTime, expectVerdicts } = await withControls();
    times(100, () => campaign.submit("approved", campaign.issued()));
    ministry.misbehave = () => lie;
    expect((await attempt("verify_invoices", { batch_size: 7 })).error).toEqual({
      name: "OutageError",
      message: expect.stringContaining("known to be good"),
    });
    expect(await records.countDocuments(REJECTED)).toBe(0);
    expect(ministry.calls.length).toBeLessThan(50);
    ministry.misbehave = () => undefined;
    await passTime(DAY);
    await run("verify_invoices");
    await expectVerdicts();
  });
});

test("a dry run's noes do not outlive their controls' failure", async () => {
  const { campaign, ministry, attempt, run, expectVerdicts } = await withControls();
  times(30, () => campaign.submit("approved", campaign.issued()));
  ministry.misbehave = () => "no";
  expect((await attempt("verify_invoices", { dry_run: true, batch_size: 15, parallelism: 1 })).ok).toBe(false);
  ministry.misbehave = () => undefined;
  await run("verify_invoices", { dry_run: true });
  await run("verify_invoices");
  await expectVerdicts();
});

test("true noes stand once a control passes, and controls take turns", async () => {
  const { campaign, ministry, run, callsAbout, expectVerdicts } = await withControls();
  const controls = [...campaign.records];
  times(45, () => campaign.submit("rejected not_issued", campaign.unissued()));
  await run("verify_invoices", { concurrency: 1 });
  await expectVerdicts();
  expect(ministry.calls).toHaveLength(45 + 2);
  expect(Math.max(...controls.map((record) => callsAbout(record).length))).toBe(1);
});

test("controls whose calls are spent are no sign of a broken ministry", async () => {
  const { campaign, db, run, expectVerdicts } = await withControls();
  await db.collection("fantail_calls").updateMany({}, { $set: { calls: 70 } });
  times(30, () => campaign.submit("rejected not_issued", campaign.unissued()));
  // The front of the queue takes turns with its back, so the middle comes last.
  campaign.submit("approved", campaign.issued());
  times(30, () => campaign.submit("rejected not_issued", campaign.unissued()));
  await run("verify_invoices", { concurrency: 1 });
  await expectVerdicts();
});

test("with no control, the run looks on for a yes; if it finds none, its noes wait a day and it fails", async () => {
  const { campaign, ministry, attempt, run, passTime, expectVerdicts } = await scene();
  const unissued = times(30, () => campaign.submit("pending unconfirmed_no", campaign.unissued()));
  expect((await attempt("verify_invoices")).error.message).toMatch(/said no to 20 or more invoices.*in a day/);
  await expectVerdicts();
  expect([(await run("verify_invoices")).summary, ministry.calls.length]).toEqual(["No invoice was due.", 30]);
  await passTime(DAY);
  for (const { _id } of unissued) campaign.expected.set(String(_id), "rejected not_issued");
  campaign.submit("approved", campaign.issued());
  await run("verify_invoices");
  await expectVerdicts();
});

test("noes that no control could test are not believed for the sake of a yes after a recovery", async () => {
  const { campaign, ministry, run, records, expectVerdicts } = await scene();
  times(60, () => campaign.submit("approved", campaign.issued()));
  ministry.misbehave = () => (ministry.calls.length <= 30 ? "no_details" : undefined);
  await run("verify_invoices", { concurrency: 1 });
  expect(await records.countDocuments(REJECTED)).toBe(0);
  await run("verify_invoices");
  await expectVerdicts();
});

test("the noes that single checks wrote are undone as verdicts, facts and guesses", async () => {
  const { campaign, ministry, settings, account, save, run, records, expectVerdicts } = await withControls();
  const invoices = times(20, () => campaign.issued());
  const made = invoices.map((invoice) => campaign.submit("approved", invoice));
  made.splice(1, 0, campaign.submit("rejected duplicate", invoices[0]));
  await save();
  ministry.misbehave = () => "no_details";
  const check = ({ _id }) => checkInvoice(settings, account, String(_id));
  for (const record of made.slice(0, -1)) expect((await check(record)).reason).toBe("wrong_random_number");
  await expect(check(made.at(-1))).rejects.toThrow("known to be good");
  expect(await records.countDocuments(REJECTED)).toBe(0);
  ministry.misbehave = () => undefined;
  await run("verify_invoices");
  await expectVerdicts();
});

test("a ministry that calls everything void or wrong withdraws no approval, and fails and unbinds no carrier", async () => {
  const { campaign, ministry, attempt, run, records } = await scene();
  const invoices = times(40, () => campaign.issued());
  for (const invoice of invoices) campaign.submit("", invoice);
  times(40, () => campaign.carrier("", { gov: { status: "綁定成功" } }));
  times(40, () => campaign.carrier(""));
  await run("verify_invoices");
  for (const invoice of invoices) invoice.status = "作廢";
  ministry.misbehave = (form) => (form.cardNo ? "no" : undefined);
  for (const flow of ["recheck_approved", "validate_carriers", "sync_carrier_invoices"]) {
    expect((await attempt(flow, { batch_size: 8, parallelism: 1 })).error?.name, flow).toBe("OutageError");
  }
  expect(await records.countDocuments(REJECTED)).toBe(0);
});
