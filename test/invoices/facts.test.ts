// The ministry is asked only for what is not known, and guesses cannot use an invoice up.
import { expect, test } from "vitest";
import { daysAgo } from "../../cli/demo/campaign.ts";
import { DAY, scene, times } from "../support/scene.ts";

const person = (n) => ({ phone: `091${String(n).padStart(7, "0")}` });
const guess = (n) => ({ random_number: String(n).padStart(4, "0") });

test("copies, wrong guesses and a dry run cost one call for each valid invoice", async () => {
  const { campaign, ministry, run, expectVerdicts } = await scene();
  const invoices = times(200, () => campaign.issued({ random: "9999" }));
  for (const invoice of invoices) campaign.submit("approved", invoice);
  const follow = (round) => {
    for (const [n, invoice] of invoices.entries()) {
      if (n % 3 === 0) campaign.submit("rejected duplicate", invoice, person(n));
      if (n % 4 === 0) campaign.submit("rejected wrong_random_number", invoice, { ...person(n), ...guess(round) });
    }
    times(60, (n) => campaign.submit("rejected duplicate", invoices[7], person(n)));
  };
  follow(1);
  await run("verify_invoices", { dry_run: true, limit: 150 });
  await run("verify_invoices", { batch_size: 100, parallelism: 3 });
  follow(2);
  await run("verify_invoices");
  await expectVerdicts();
  expect(ministry.calls).toHaveLength(invoices.length);
});

test("facts over a day old are refreshed before they approve, and still tell a copy or a guess", async () => {
  const { campaign, run, ageFacts, callsAbout, expectVerdicts } = await scene();
  const [held, valid, voided] = times(3, () => campaign.issued({ random: "9999" }));
  const holder = campaign.submit("approved", held);
  await run("verify_invoices");
  const fresh = [campaign.submit("approved", valid), campaign.submit("rejected voided", voided)];
  await run("verify_invoices", { dry_run: true });
  await ageFacts(DAY);
  voided.status = "作廢";
  campaign.submit("rejected duplicate", held);
  campaign.submit("rejected wrong_random_number", held, guess(1));
  await run("verify_invoices");
  await expectVerdicts();
  expect([holder, ...fresh].map((record) => callsAbout(record).length)).toEqual([1, 2, 2]);
});

test("a no holds only for the date that was asked, and a ministry that denies what it confirmed rejects nobody", async () => {
  const { campaign, ministry, run, ageFacts, expectVerdicts } = await scene();
  const month = daysAgo(60).slice(0, 8);
  const invoice = campaign.issued({ day: `${month}10` });
  const denied = campaign.issued();
  campaign.submit("pending unreadable_reply", denied);
  await run("verify_invoices", { dry_run: true });
  await ageFacts(DAY);
  campaign.submit("rejected not_issued", invoice, { invDate: `${month}11` });
  campaign.submit("approved", invoice);
  ministry.misbehave = (form) => (form.invDate.endsWith("/11") || form.invNum === denied.number ? "no" : undefined);
  await run("verify_invoices");
  await expectVerdicts();
});

test("one person gets five guesses, and the owner is approved after them", async () => {
  const { campaign, ministry, run, expectVerdicts } = await scene();
  const [early, late] = times(2, () => campaign.issued({ random: "9999" }));
  campaign.submit("approved", late);
  for (const invoice of [early, late]) {
    times(90, (n) => {
      const typed = { phone: n % 2 ? "+886 911-111-111" : "0911111111", ...guess(n) };
      campaign.submit(n < 5 ? "rejected wrong_random_number" : "rejected too_many_guesses", invoice, typed);
    });
    campaign.submit("rejected too_many_guesses", invoice, { phone: "0911111111" });
  }
  await run("verify_invoices");
  campaign.submit("approved", early);
  await run("verify_invoices");
  await expectVerdicts();
  expect(ministry.calls).toHaveLength(1 + 5 + 1);

  const ids = campaign.records.map(({ _id }) => String(_id));
  await run("review_records", { action: "requeue", ids });
  await run("verify_invoices");
  await expectVerdicts();
  expect(ministry.calls).toHaveLength(7 + 2);
});

test("guesses under a wrong date cost one call, whatever the ministry says of that date", async () => {
  const { campaign, ministry, run, verdict } = await scene();
  const month = daysAgo(60).slice(0, 8);
  const invoices = times(2, () => campaign.issued({ day: `${month}10`, random: "9999" }));
  const owners = invoices.map((invoice) => {
    times(75, (n) => campaign.submit("", invoice, { ...person(1), ...guess(n), invDate: `${month}11` }));
    return campaign.submit("", invoice);
  });
  ministry.misbehave = (form) =>
    form.invNum === invoices[0].number && form.invDate.endsWith("/11") ? "no" : undefined;
  await run("verify_invoices");
  expect([await Promise.all(owners.map(verdict)), ministry.calls.length]).toEqual([["approved", "approved"], 4]);
});

test("a cheat's waiting guesses do not get him in ahead of the owner", async () => {
  const { campaign, run, verdict } = await scene();
  const invoice = campaign.issued({ random: "9999" });
  times(5, (n) => campaign.submit("", invoice, { ...person(1), ...guess(n) }));
  const [hit, owner] = [campaign.submit("", invoice, person(1)), campaign.submit("", invoice)];
  expect((await run("check_invoice", { id: String(owner._id) })).status).toBe("approved");
  await run("verify_invoices");
  expect(await verdict(hit)).toBe("rejected too_many_guesses");
});

test("many people's guesses leave calls for a reviewer's requeue and for the recheck that finds a void", async () => {
  const { campaign, ministry, run, verdict } = await scene();
  const invoice = campaign.issued({ random: "9999" });
  times(89, (n) => campaign.submit("", invoice, { ...person(n), ...guess(n) }));
  const owner = campaign.submit("", invoice);
  const { by_reason } = await run("verify_invoices", { batch_size: 30, parallelism: 1 });
  expect([by_reason, ministry.calls.length]).toEqual([{ wrong_random_number: 70, call_budget_spent: 20 }, 70]);
  await run("review_records", { action: "requeue", ids: [String(owner._id)] });
  await run("verify_invoices");
  expect(await verdict(owner)).toBe("approved");
  invoice.status = "作廢";
  await run("recheck_approved");
  expect([await verdict(owner), ministry.calls.length]).toEqual(["rejected voided", 72]);
});

test("a void that a copy's check finds withdraws an older system's approval", async () => {
  const { campaign, run, expectVerdicts } = await scene();
  const invoice = campaign.issued({ status: "作廢" });
  campaign.submit("rejected voided", invoice, { gov: { status: "審核通過" } });
  campaign.submit("rejected voided", invoice);
  await run("verify_invoices");
  await expectVerdicts();
});
