// Verdicts follow changes, and people's decisions stand.
import { expect, test } from "vitest";
import { daysAgo } from "../../cli/demo/campaign.ts";
import { loadCampaigns } from "../../scripts/lib/campaigns/entries.ts";
import { readRecords } from "../../scripts/lib/queue/leases.ts";
import { openQueue, PENDING_INVOICES } from "../../scripts/lib/records/context.ts";
import { invoiceStore } from "../../scripts/lib/records/invoice_store.resource.ts";
import { withStore } from "../../scripts/lib/records/store.ts";
import { judgeInChunks } from "../../scripts/lib/verify/judge_again.ts";
import { withRules } from "../../scripts/lib/verify/rules.ts";
import { scene, times } from "../support/scene.ts";

const idsOf = (...records) => records.map(({ _id }) => String(_id));
const nameOnly = (name) => ({ name, phone: "", email: "" });

test("a rejected submitter cannot come back, and the next valid record goes to a person", async () => {
  const { campaign, ministry, run, verdict } = await scene();
  const invoice = campaign.issued();
  const made = ["王小明", "Amy Lin", "Bo Chen"].map((name) => campaign.submit("", invoice, nameOnly(name)));
  const [cheat, owner, third] = made;
  const verdicts = () => Promise.all(made.map(verdict));
  await run("verify_invoices");
  await run("review_records", { action: "reject", ids: idsOf(cheat) });
  made.push(campaign.submit("", invoice, nameOnly("王 小明")));
  await run("verify_invoices");
  const byHand = "rejected rejected_by_hand";
  expect(await verdicts()).toEqual([byHand, "needs_review contested", "rejected duplicate", byHand]);

  const [row] = (await run("list_for_review")).records;
  expect(row).toMatchObject({
    id: String(owner._id),
    number: invoice.number,
    random_number: "right",
    submitter: "A*** L***",
    ministry: { date: invoice.day, seller: "示範商行", total: "70" },
    items: [{ description: "烏龍茶" }],
    others: [{ id: String(cheat._id), reason: "rejected_by_hand", same_person: false }, {}, {}],
  });
  await run("review_records", { action: "reject", ids: idsOf(owner) });
  expect(await verdict(third)).toBe("needs_review contested");
  await run("review_records", { action: "approve", ids: idsOf(third) });
  expect([await verdicts(), ministry.calls.length]).toEqual([[byHand, byHand, "approved", byHand], 1]);
});

test("a changed period judges its records again, but not those that people or an older system decided", async () => {
  const { campaign, ministry, settings, run, verdict } = await scene({ store: { invoice_date_from: daysAgo(20) } });
  const on = (age, typed) => campaign.submit("", campaign.issued({ day: daysAgo(age) }), typed);
  const made = [on(30), on(15), on(30), on(15, { gov: { status: "審核通過" } })];
  const verdictsFrom = async (age) => {
    settings.invoice_date_from = daysAgo(age);
    await run("verify_invoices");
    return Promise.all(made.map(verdict));
  };
  const [out, approved] = ["rejected out_of_period", "approved"];
  expect(await verdictsFrom(20)).toEqual([out, approved, out, approved]);
  await run("review_records", { action: "approve", ids: idsOf(made[2]) });
  expect(await verdictsFrom(10)).toEqual([out, out, approved, approved]);
  expect(await verdictsFrom(40)).toEqual([approved, approved, approved, approved]);
  expect(ministry.calls).toHaveLength(2);
});

test("an action on a whole run or reason passes over what staff changed, and approves only what is in review", async () => {
  const { campaign, run, attempt, records, read, verdict } = await scene({
    store: { status_approved: "審核通過,已兌獎" },
  });
  const [paid, plain] = times(2, () => campaign.submit("", campaign.issued()));
  const wrong = campaign.submit("", campaign.issued(), { random_number: "9999" });
  const odd = campaign.submit("", campaign.issued({ status: "退回" }));
  const { run_id } = await run("verify_invoices");
  await records.updateOne({ _id: paid._id }, { $set: { "data.gov.status": "已兌獎" } });
  const before = await records.find().toArray();
  const dry = await run("review_records", { action: "approve", run_id, dry_run: true });
  expect(await records.find().toArray()).toEqual(before);
  const { counts } = await run("review_records", { action: "approve", run_id });
  expect([counts, dry.summary]).toEqual([
    dry.counts,
    expect.stringMatching(/^Dry run.*1 approved.*2 skipped \(not_in_review\)/),
  ]);
  expect([await verdict(odd), await verdict(wrong)]).toEqual(["approved", "rejected wrong_random_number"]);
  expect(
    (await attempt("review_records", { action: "approve", only_reason: "wrong_random_number" })).error.message,
  ).toMatch(/nothing was decided.*not in review/);
  await run("review_records", { action: "requeue", run_id });
  expect(await Promise.all([plain, wrong, odd].map(verdict))).toEqual(["pending", "pending", "approved"]);
  expect(await read(paid)).toEqual(before[0]);
});

test("a reviewer corrects a value, the ministry is asked with it, and the history keeps what was typed", async () => {
  const { campaign, run, attempt, read, verdict } = await scene();
  const [invoice, other] = times(2, () => campaign.issued());
  const [record, guessed] = [invoice, other].map((each) => campaign.submit("", each, { invDate: "03/04/2026" }));
  await run("verify_invoices");
  const approve = (each, more) => attempt("review_records", { action: "approve", ids: idsOf(each), ...more });
  expect((await approve(record)).error.message).toMatch(/nothing was decided.*give the right inv_num or inv_date/);
  expect((await approve(record, { inv_date: "05/06/2026" })).error.message).toMatch(/^inv_date: has no single reading/);
  expect((await approve(record, { inv_date: invoice.day })).result.counts).toMatchObject([{ status: "approved" }]);
  expect((await read(record)).fantail.history[1]).toMatchObject({
    by: expect.any(String),
    typed: { inv_date: "03/04/2026" },
  });
  await approve(guessed, { inv_date: other.day, random_number: "9999" });
  expect(await verdict(guessed)).toBe("rejected wrong_random_number");
});

test("an approval whose recheck was unclear is on the list until a person keeps it", async () => {
  const { campaign, run, verdict } = await scene();
  const record = campaign.submit("", campaign.issued({ status: "退回" }), { gov: { status: "審核通過" } });
  await run("recheck_approved");
  expect((await run("list_for_review")).records).toMatchObject([
    { status: "approved", reason: "other_status", gov_status: "退回" },
  ]);
  expect((await run("list_for_review", { reason: "other_date" })).summary).toMatch(/^0 of 1 match/);
  await run("review_records", { action: "approve", ids: idsOf(record) });
  expect([(await run("list_for_review")).total, await verdict(record)]).toEqual([0, "approved"]);
});

test("a requeued approval is asked about afresh, and its copies wait for that answer", async () => {
  const { campaign, run, verdict, expectVerdicts } = await scene();
  const invoice = campaign.issued();
  const [first, second] = times(2, () => campaign.submit("rejected voided", invoice));
  await run("verify_invoices");
  invoice.status = "作廢";
  await run("review_records", { action: "requeue", ids: idsOf(first) });
  expect([await verdict(first), await verdict(second)]).toEqual(["pending", "rejected duplicate"]);
  await run("verify_invoices");
  await expectVerdicts();
});

test("an approval that staff reject in the collection puts its duplicate to a person", async () => {
  const { campaign, run, records, verdict } = await scene();
  const invoice = campaign.issued();
  const [first, second] = ["Amy", "Bo"].map((name) => campaign.submit("", invoice, nameOnly(name)));
  await run("verify_invoices");
  await records.updateOne({ _id: first._id }, { $set: { "data.gov.status": "審核失敗" } });
  await run("verify_invoices");
  expect(await verdict(second)).toBe("needs_review contested");
});

test("settling a doubt about the date lets no invoice past a campaign's period", async () => {
  const { campaign, run, verdict } = await scene();
  const month = daysAgo(60).slice(0, 8);
  await run("save_campaign", { name: "tea", purchase_from: `${month}20` });
  const record = campaign.submit("", campaign.issued({ day: `${month}10` }), {
    invDate: `${month}21`,
    campaign: "tea",
  });
  await run("verify_invoices");
  await run("review_records", { action: "approve", only_reason: "other_date" });
  expect(await verdict(record)).toBe("rejected out_of_period");
});

test("a reviewer's rejection stands against a new judgement that had already read the record", async () => {
  const { campaign, run, settings, verdict } = await scene({ store: { invoice_date_from: daysAgo(5) } });
  const record = campaign.submit("", campaign.issued());
  await run("verify_invoices");
  expect(await verdict(record)).toBe("rejected out_of_period");
  await withStore(invoiceStore.parse({ ...settings, invoice_date_from: daysAgo(20) }), async (store) => {
    const context = await withRules(await openQueue(store, PENDING_INVOICES, { dryRun: false }), loadCampaigns);
    const read = await readRecords(context, [record._id]);
    await run("review_records", { action: "reject", ids: [String(record._id)] });
    expect(await judgeInChunks(context)(read)).toMatchObject([{ status: "skipped" }]);
  });
  expect(await verdict(record)).toBe("rejected rejected_by_hand");
});
