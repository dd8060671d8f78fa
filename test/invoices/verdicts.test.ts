import { Binary, Long, UUID } from "mongodb";
import { expect, test } from "vitest";
import { addEveryKind, daysAgo, demoCampaign } from "../../cli/demo/campaign.ts";
import { DAY, scene, times, verdictOf } from "../support/scene.ts";

test("the records of `npm start` get the verdicts that they were made for", async () => {
  const { ministry, records, run } = await scene();
  const campaign = demoCampaign(ministry);
  await records.insertMany(campaign.records);
  const invoices = await run("verify_invoices", { request_timeout: 1, batch_size: 120 });
  const carriers = await run("validate_carriers", { request_timeout: 1 });

  const stored = await records.find().toArray();
  expect(new Map(stored.map((record) => [String(record._id), verdictOf(record)]))).toEqual(campaign.expected);
  expect(invoices.by_status).toEqual({ approved: 108, rejected: 54, pending: 21, needs_review: 36 });
  expect(invoices.by_reason).toMatchObject({ duplicate: 12, too_young: 12, timeout: 1 });
  expect(invoices.summary).toBe("Checked 219 invoices: 108 approved, 54 rejected, 21 still pending, 36 for review.");
  expect(invoices.waiting).toContainEqual({ reason: "not_issued", count: 6, next_at: expect.any(String) });
  expect(carriers.by_status).toEqual({ bound: 60, failed: 18, needs_review: 6, pending: 1 });
});

test("a verdict keeps the receipt and what it replaced, and touches nothing else", async () => {
  const { campaign, records, read, run, ministry } = await scene();
  const items = [
    { description: "<b>汽油</b>", quantity: "4.731", unitPrice: "31.3", amount: "148.10" },
    { description: "折扣", quantity: "1", unitPrice: "0", amount: -35 },
  ];
  const valid = campaign.submit("approved", campaign.issued({ items }), { extra: { kept: [1, 2] } });
  const wrong = campaign.submit("rejected wrong_random_number", campaign.issued(), { random_number: "9999" });
  const foreign = { tag: "survey", data: { invNum: valid.data.invNum, gov: { status: "審查中" } } };
  await records.insertOne(foreign);
  const { run_id } = await run("verify_invoices");

  const { fantail, ...rest } = await read(valid);
  const gov = { status: "審核通過", reason: "", gov_status: "已確認", error_msg: "" };
  expect(rest).toEqual({ ...valid, data: { ...valid.data, gov }, updated_timestamp: expect.any(Date) });
  expect(Date.now() - rest.updated_timestamp).toBeLessThan(60_000);
  expect(fantail).toEqual({
    run_id,
    callback: { due_at: rest.updated_timestamp },
    receipt: expect.objectContaining({
      seller_name: "示範商行",
      seller_ban: "12345675",
      total: "113.1",
      items: [
        { description: "<b>汽油</b>", quantity: "4.731", unit_price: "31.3", amount: "148.10" },
        { description: "折扣", quantity: "1", unit_price: "0", amount: "-35" },
      ],
    }),
    history: [
      {
        at: rest.updated_timestamp,
        run_id,
        status: "approved",
        reason: "",
        replaced: { ...valid.data.gov, updated_timestamp: valid.updated_timestamp },
      },
    ],
  });
  expect((await read(wrong)).data.gov.error_msg).toContain("隨機碼");
  expect(await read(foreign)).toEqual(foreign);
  expect(ministry.calls).toHaveLength(2);
});

test("young, future, out-of-period, malformed and ambiguous invoices cost no call", async () => {
  const { campaign, run, ministry, expectVerdicts } = await scene({ store: { invoice_date_from: daysAgo(20) } });
  for (const age of [0, 1, 2]) campaign.submit("pending too_young", campaign.issued({ day: daysAgo(age) }));
  campaign.submit("needs_review future_date", campaign.issued({ day: daysAgo(-1) }));
  campaign.submit("rejected out_of_period", campaign.issued({ day: daysAgo(21) }));
  campaign.submit("needs_review ambiguous", campaign.issued(), { invDate: "03/04/2026" });
  for (const typed of [
    { invNum: null },
    { invNum: { $ne: "" } },
    { invNum: /AB/ },
    { invDate: "?" },
    { random_number: [] },
  ]) {
    campaign.submit("rejected malformed", campaign.issued(), typed);
  }
  const due = campaign.submit("approved", campaign.issued({ day: daysAgo(3) }));
  await run("verify_invoices");
  await expectVerdicts();
  expect(ministry.calls.map(({ form }) => form.invNum)).toEqual([due.data.invNum]);
});

test("values and ids of any BSON type are read and settled", async () => {
  const { campaign, records, run } = await scene();
  const ids = [
    "plain",
    "0123456789abcdef01234567",
    "$res:f/x",
    "42",
    42,
    1.5,
    Long.fromString("9007199254740993"),
    new UUID(),
    { a: 1 },
  ];
  const typed = (invoice) => [
    { invDate: new Date(`${invoice.day}T00:00:00+08:00`) },
    { invDate: Long.fromString(invoice.day.replaceAll("-", "")) },
    { invNum: [invoice.number], random_number: Number(invoice.random) },
    { invNum: new Binary(Buffer.from(invoice.number)) },
  ];
  for (const [index, _id] of ids.entries()) {
    const invoice = campaign.issued();
    campaign.submit("approved", invoice, typed(invoice)[index % 4])._id = _id;
  }
  const { by_status, records: listed } = await run("verify_invoices");
  expect(by_status).toEqual({ approved: ids.length });
  expect(await records.countDocuments({ "data.gov.status": "審核通過" })).toBe(ids.length);
  expect(new Set(listed.map(({ id }) => id)).size).toBe(ids.length);
});

test("replies that decide nothing go to a person, and transient errors wait", async () => {
  const { campaign, run, expectVerdicts } = await scene();
  const replied = (expected, reply) => {
    const record = campaign.submit(expected, campaign.issued());
    const { invNum, invDate } = record.data;
    const good = { code: 200, invNum, invDate, invStatus: "已確認", details: [{ amount: "1" }] };
    campaign.trouble(record, { body: JSON.stringify({ ...good, ...reply }) });
  };
  replied("needs_review other_number", { invNum: "ZZ00000000" });
  replied("needs_review business_buyer", { buyerBan: "12345675" });
  replied("needs_review empty_details", { details: null });
  replied("rejected voided", { invStatus: "註銷", details: undefined });
  replied("pending unreadable_reply", { details: "none" });
  const faults = {
    timeout: "drip",
    connection_failed: "reset",
    unreadable_reply: "flood",
    http_error: { status: 403 },
  };
  const codes = { not_found: 915, bad_parameter: 903, bad_signature: 954, stamp_expired: 951, unknown_code: 123 };
  for (const [reason, mischief] of [
    ...Object.entries(faults),
    ...Object.entries(codes).map(([r, code]) => [r, { code }]),
  ]) {
    campaign.trouble(campaign.submit(`pending ${reason}`, campaign.issued()), mischief);
    times(3, () => campaign.submit("approved", campaign.issued()));
  }
  await run("verify_invoices", { request_timeout: 2 });
  await expectVerdicts();
});

test("an invoice that is uploaded late is asked again a day later, and approved", async () => {
  const { campaign, ministry, run, passTime, verdict } = await scene();
  const invoice = campaign.unissued({ day: daysAgo(9) });
  const record = campaign.submit("", invoice);
  await run("verify_invoices", { not_issued_grace_days: 9 });
  expect(await verdict(record)).toBe("pending not_issued");
  ministry.api.addInvoice(invoice);
  await passTime(DAY - 60_000);
  expect((await run("verify_invoices")).summary).toBe("No invoice was due.");
  await passTime(60_000);
  await run("verify_invoices");
  expect([await verdict(record), ministry.calls.length]).toEqual(["approved", 2]);
});

test("a dry run reports the real run's verdicts, and changes no record", async () => {
  const { campaign, records, run } = await scene();
  addEveryKind(campaign);
  const dry = [
    await run("verify_invoices", { dry_run: true, batch_size: 12 }),
    await run("validate_carriers", { dry_run: "true" }),
  ];
  expect(await records.find().toArray()).toEqual(campaign.records);
  expect(dry[0].summary).toMatch(/^Dry run, nothing changed\./);
  for (const { id, status, reason } of dry.flatMap((result) => result.records)) {
    expect([status, reason].filter(Boolean).join(" ")).toBe(campaign.expected.get(id));
  }
  const real = [await run("verify_invoices"), await run("validate_carriers")];
  for (const key of ["by_status", "by_reason"])
    expect(dry.map((each) => each[key])).toEqual(real.map((each) => each[key]));
});

test("each script is of use alone", async () => {
  const { campaign, run, attempt, verdict } = await scene();
  const [first, second] = times(2, () => campaign.submit("approved", campaign.issued()));
  const young = campaign.submit("", campaign.issued({ day: daysAgo(0) }));
  const id = String(first._id);
  expect(await run("check_invoice", { id, dry_run: true })).toMatchObject({ id, status: "approved" });
  expect(await verdict(first)).toBe("pending");
  expect(await run("check_invoice", { id })).toMatchObject({
    id,
    status: "approved",
    status_word: "審核通過",
    reason: null,
  });
  expect(await run("check_invoice", { id: String(young._id) })).toMatchObject({
    status: "pending",
    check_after: `${daysAgo(-2)}T16:00:00.000Z`,
  });
  const { batches } = await run("fetch_pending_invoices");
  expect(batches).toEqual([[String(second._id)]]);
  expect((await run("check_invoice_batch", { ids: batches[0] })).counts).toEqual([
    { status: "approved", reason: null, count: 1 },
  ]);
  expect((await attempt("check_invoice", { id: "nothing" })).error.message).toBe(
    "id: no invoice or carrier has this id",
  );
  expect((await attempt("verify_invoices", { parallelism: 0 })).error).toMatchObject({
    name: "InputError",
    message: /parallelism/,
  });
});
