import { expect, test } from "vitest";
import { MINUTE, scene, times, until } from "../support/scene.ts";

const idsOf = (...records) => records.map(({ _id }) => String(_id));
const IN_REVIEW = { gov: { status: "待人工審核", reason: "other_status" } };

test("the list shows what needs a person and why, and text stays text", async () => {
  const { campaign, run } = await scene();
  const odd = campaign.submit("", campaign.issued({ status: "<img src=x>" }));
  campaign.submit("", campaign.issued(), { invNum: "<i>AB12345678</i>" });
  campaign.submit("", campaign.issued());
  campaign.carrier("", { gov: { status: "待人工審核", reason: "undecryptable" } });
  await run("verify_invoices");
  const list = await run("list_for_review");
  expect(list).toMatchObject({
    summary: "3 records need a person.",
    by_reason: { other_status: 1, ambiguous: 1, undecryptable: 1 },
  });
  expect(list.html).toContain("&#60;img src=x&#62;");
  expect(list.html).not.toMatch(/<img|<i>/);
  expect((await run("list_for_review", { reason: "other_status" })).records).toMatchObject([
    { id: String(odd._id), gov_status: "<img src=x>" },
  ]);
});

test("a decision records who made it, and a mistyped id changes nothing", async () => {
  const { campaign, run, attempt, read, verdict } = await scene();
  const [invoice, carrier] = [campaign.submit("", campaign.issued(), IN_REVIEW), campaign.carrier("", IN_REVIEW)];
  const { error } = await attempt("review_records", { action: "approve", ids: [...idsOf(invoice), "typo"] });
  expect([error.message, await read(invoice)]).toEqual(["ids: no invoice or carrier has the id typo", invoice]);
  expect((await attempt("review_records", { action: "reject" })).error.message).toBe(
    "ids: give ids, run_id or only_reason",
  );

  const { by } = await run(
    "review_records",
    { action: "approve", ids: idsOf(invoice, carrier), note: "Saw the paper" },
    { env: { USER: "clerk" } },
  );
  expect([await verdict(invoice), await verdict(carrier)]).toEqual(["approved", "bound"]);
  expect(by).not.toBe("unknown");
  await run("review_records", { action: "reject", ids: idsOf(invoice) });
  expect((await read(invoice)).fantail.history).toMatchObject([
    { status: "approved", by, note: "Saw the paper", replaced: IN_REVIEW.gov },
    { status: "rejected", reason: "rejected_by_hand" },
  ]);
});

test("approving by hand obeys the duplicate rule", async () => {
  const { campaign, run, expectVerdicts } = await scene();
  const [held, twice, behind] = times(3, () => campaign.issued());
  campaign.submit("approved", held, { invNum: held.number.toLowerCase(), gov: { status: "審核通過" } });
  campaign.submit("needs_review other_status", behind, IN_REVIEW);
  const chosen = [
    campaign.submit("rejected duplicate", held, IN_REVIEW),
    campaign.submit("approved", twice, IN_REVIEW),
    campaign.submit("rejected duplicate", twice, { random_number: "?", ...IN_REVIEW }),
    campaign.submit("needs_review older_copy_waits", behind, IN_REVIEW),
    campaign.submit("needs_review other_status", campaign.issued(), { invDate: "03/04/2026", ...IN_REVIEW }),
  ];
  const { counts } = await run("review_records", { action: "approve", ids: idsOf(...chosen.reverse()) });
  await expectVerdicts();
  expect(counts).toContainEqual({ status: "skipped", reason: "needs_correction", count: 1 });
});

test("all that one run decided can be requeued, and is then checked afresh", async () => {
  const { campaign, run, settings, verdict, expectVerdicts } = await scene();
  const earlier = campaign.submit("rejected malformed", campaign.issued(), { invNum: "" });
  await run("verify_invoices");
  const { invoice_date_from } = settings;
  settings.invoice_date_from = "2099-01-01";
  times(5, () => campaign.submit("approved", campaign.issued()));
  const { run_id, by_reason } = await run("verify_invoices");
  expect(by_reason).toEqual({ out_of_period: 5 });
  settings.invoice_date_from = invoice_date_from;
  expect((await run("review_records", { action: "requeue", run_id })).counts).toEqual([
    { status: "pending", reason: null, count: 5 },
  ]);
  expect(await verdict(earlier)).toBe("rejected malformed");
  await run("verify_invoices");
  await expectVerdicts();
});

test("a kill halfway and a rerun decide every record once", async () => {
  const { campaign, run, start, records, passTime } = await scene();
  times(6000, () =>
    Object.assign(campaign.submit("", campaign.unissued(), IN_REVIEW), { fantail: { run_id: "a run" } }),
  );
  const args = { action: "approve", run_id: "a run" };
  const doomed = await start("review_records", args);
  await until(() => records.findOne({ _id: campaign.records[0]._id, "data.gov.status": "審核通過" }));
  await doomed.kill();
  await passTime(2 * MINUTE);
  await run("review_records", args);
  expect(await records.countDocuments({ "data.gov.status": "審核通過", "fantail.history": { $size: 1 } })).toBe(6000);
});
