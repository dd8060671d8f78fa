import fc from "fast-check";
import { Binary } from "mongodb";
import { expect, test } from "vitest";
import { daysAgo } from "../../cli/demo/campaign.ts";
import { invoiceKey } from "../../scripts/lib/ministry/term.ts";
import { readNumber } from "../../scripts/lib/ministry/typed_invoice.ts";
import { onlyReading } from "../../scripts/lib/ministry/typed_text.ts";
import { scene, times } from "../support/scene.ts";

const APPROVED = { gov: { status: "審核通過" } };

test("the oldest wins by its time of creation, however that is stored, across batches and overlapping runs", async () => {
  const { campaign, run, save, expectVerdicts } = await scene();
  const stamps = [
    ["2024-01-01 09:00:00", new Date("2024-01-01T01:00:01Z")],
    [1704070800, "2024-01-01T01:00:01Z"],
    [new Date("2024-01-01T01:00:00Z"), 1704070801000],
  ];
  times(60, (index) => {
    const invoice = campaign.issued();
    const [older, younger] = stamps[index % 3];
    times(3, () => Object.assign(campaign.submit("rejected duplicate", invoice), { created_timestamp: younger }));
    campaign.submit("approved", invoice, { invNum: invoice.number.toLowerCase() }).created_timestamp = older;
  });
  await save();
  await Promise.all(times(3, () => run("verify_invoices", { batch_size: 50, parallelism: 3 })));
  await expectVerdicts();
});

test("the oldest wins although it is not due, and waits with a person if it is there", async () => {
  const { campaign, run, verdict } = await scene();
  const [invoice, doubted] = [campaign.issued(), campaign.issued()];
  const [older, younger] = times(2, () => campaign.submit("", invoice));
  campaign.submit("", doubted, { gov: { status: "待人工審核" } });
  const copy = campaign.submit("", doubted);
  expect(await run("check_invoice", { id: String(younger._id) })).toMatchObject({
    status: "rejected",
    reason: "duplicate",
  });
  expect(await verdict(older)).toBe("approved");
  await run("verify_invoices");
  expect(await verdict(copy)).toBe("needs_review older_copy_waits");
});

test("an approval that fantail did not write counts in every spelling that fantail reads, and is never changed", async () => {
  const { campaign, run, records, expectVerdicts } = await scene();
  const filler = fc.string({
    unit: fc.constantFrom(..." \t\n\u00a0\u3000\u200b\ufeff\u00ad-_.,/'\"。、·‐–—－−─ーｰ〜"),
    maxLength: 2,
  });
  const spellings = fc.sample(fc.tuple(filler, filler, filler, fc.nat(2)), { seed: 90, numRuns: 400 });
  const foreign = spellings.flatMap(([start, middle, inside, style]) => {
    const invoice = campaign.issued();
    const plain = `${start}${invoice.number.slice(0, 2)}${middle}${invoice.number.slice(2, 6)}${inside}${invoice.number.slice(6)}`;
    const wide = plain.replace(/[A-Z\d]/g, (mark) => String.fromCharCode(mark.charCodeAt(0) + 0xfee0));
    const invNum = [plain, plain.toLowerCase(), wide][style];
    if (!onlyReading(readNumber(invNum))) return [];
    campaign.submit("rejected duplicate", invoice);
    const [year, month, date] = invoice.day.split("-");
    return campaign.submit("approved", invoice, {
      invNum,
      invDate: `${year - 1911}/${month}/${date}`,
      random_number: "",
      ...APPROVED,
    });
  });
  expect(foreign.length).toBeGreaterThan(200);
  await run("verify_invoices");
  await expectVerdicts();
  expect(await records.find({ "data.gov.status": "審核通過" }).sort({ _id: 1 }).toArray()).toEqual(foreign);
});

test("the same number in another term is another invoice, and an approval without a date is a doubt", async () => {
  const { campaign, run, expectVerdicts } = await scene();
  const [reused, undated] = [campaign.issued(), campaign.issued()];
  campaign.submit("approved", { ...reused, day: daysAgo(200) }, APPROVED);
  campaign.submit("approved", reused);
  campaign.submit("approved", undated, { invDate: "", ...APPROVED });
  campaign.submit("needs_review possible_duplicate", undated);
  await run("verify_invoices");
  await expectVerdicts();
});

test("an invoice is free once its approval is gone, and goes to a person if staff took that away", async () => {
  const { campaign, run, records, verdict } = await scene();
  const invoices = times(3, () => campaign.issued());
  const [revoked, deleted, retyped] = invoices.map((invoice) => campaign.submit("", invoice));
  await run("verify_invoices");
  await records.updateOne({ _id: revoked._id }, { $set: { "data.gov.status": "審核失敗" } });
  await records.deleteOne({ _id: deleted._id });
  await records.updateOne({ _id: retyped._id }, { $set: { "data.invNum": "ZZ99999999" } });
  const heirs = invoices.map((invoice) => campaign.submit("", invoice, { phone: "0911111111" }));
  await run("verify_invoices");
  expect(await Promise.all(heirs.map(verdict))).toEqual(["needs_review contested", "approved", "approved"]);
});

test("a status word that fantail does not know stops the run until it is mapped", async () => {
  const { campaign, attempt, run, records, settings, read, ministry } = await scene();
  const invoice = campaign.issued();
  campaign.submit("", invoice, { gov: { status: "已兌獎" } });
  const [copy, other] = [
    campaign.submit("", invoice),
    campaign.submit("", campaign.issued(), { gov: { status: " 審查中" } }),
  ];
  const { error } = await attempt("verify_invoices");
  expect(error.name).toBe("SetupError");
  expect(error.message).toMatch(/"已兌獎".*status_approved/);
  expect([await records.find().toArray(), ministry.calls]).toEqual([campaign.records, []]);

  settings.status_approved = "通過，已兌獎";
  await run("verify_invoices");
  expect((await read(copy)).data.gov.reason).toBe("duplicate");
  expect((await read(other)).data.gov.status).toBe("通過");
});

test("only the number is compared loosely: status words, tags and ids that look alike stay apart", async () => {
  const { campaign, run, read, verdict } = await scene({ store: { status_approved: "1", status_rejected: "-1" } });
  const [plain, keyed, binary, foreign] = times(4, () => campaign.issued());
  const approved = { gov: { status: "1" } };
  campaign.submit("", plain, approved);
  campaign.submit("", keyed, approved)._id = "AB-1";
  campaign.submit("", binary, { ...approved, invNum: new Binary(Buffer.from(binary.number)) });
  const otherTag = Object.assign(campaign.submit("", foreign), { tag: "invoicePaper" });
  const copies = [plain, keyed, binary, foreign].map((invoice) => campaign.submit("", invoice));
  copies[1]._id = "ab1";
  await run("verify_invoices");
  expect(await Promise.all(copies.map(verdict))).toEqual([...times(3, () => "-1 duplicate"), "1"]);
  expect(await read(otherTag)).toEqual(otherTag);
});

test("times as people save them order the copies, and one with no single reading sends the tie to a person", async () => {
  const { campaign, run, expectVerdicts } = await scene();
  const [first, second, tie] = ["approved", "rejected duplicate", "needs_review ambiguous"];
  for (const copies of [
    { "2026/11/9 下午 3:00:00": second, "2026/11/6 上午 9:00:00": first },
    { "115/11/06 下午 01:00": second, "11/13/2025 9:00 AM": first },
    { "2026-11-06 1:00 PM": second, 46332.375: first },
    { "03/04/2026 09:00": tie, "2026-03-20 09:00": tie },
    { "03/04/2026 10:00": second, "2026-01-20 09:00": first },
    { "last Tuesday": tie, "2026-03-20 10:00": tie },
  ]) {
    const invoice = campaign.issued();
    for (const [created, expected] of Object.entries(copies))
      campaign.submit(expected, invoice).created_timestamp = created;
  }
  await run("verify_invoices");
  await expectVerdicts();
});

test("an older system's approval counts whatever it stored around the number", async () => {
  const { campaign, run, expectVerdicts } = await scene();
  for (const stored of [
    ({ number }) => `${number}(全家)`,
    ({ number }) => `發票號碼:${number}`,
    ({ number }) => `="${number}"`,
    ({ number }) => `No. ${number}`,
    ({ number }) => `zz ${number.toLowerCase()} zz`,
    (invoice) => invoiceKey(invoice) + invoice.random,
    ({ number, random }) => `${number}1150101${random}${"0".repeat(56)}`,
  ]) {
    const invoice = campaign.issued();
    campaign.submit("approved", invoice, { invNum: stored(invoice), ...APPROVED });
    campaign.submit("rejected duplicate", invoice);
  }
  await run("verify_invoices");
  await expectVerdicts();
});
