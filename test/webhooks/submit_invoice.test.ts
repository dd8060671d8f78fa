import { ObjectId } from "mongodb";
import { expect, test } from "vitest";
import { daysAgo } from "../../cli/demo/campaign.ts";
import { DAY, scene, times } from "../support/scene.ts";

const SHOPPER = { name: "Shopper 1", email: "shopper1@example.com", phone: "0900000000" };
const typed = ({ number, day, random }) => ({ inv_num: number, inv_date: day, random_number: random, ...SHOPPER });
const CHECK = "abcdefghij+/klmnopqrst==";
const qrOf = ({ number, day, random }, check = CHECK) =>
  `${number}${day.replaceAll("-", "") - 19110000}${random}00000043000000460000000012345675${check}:**********:1:1:1:茶:2:35`;

test.each([{ as: "json" }, { as: "form", route: "fantail/submit_invoice" }])(
  "a typed invoice is stored and checked at once: %o",
  async (options) => {
    const { campaign, post, records } = await scene();
    const invoice = campaign.issued();
    const { status, body } = await post(
      "submit_invoice",
      { ...typed(invoice), inv_num: ` ab-${invoice.number.slice(2)}` },
      options,
    );
    expect([status, body]).toEqual([
      200,
      {
        id: expect.any(String),
        status: "approved",
        status_word: "審核通過",
        reason: null,
        message: "",
        check_after: null,
        ignored: [],
      },
    ]);
    expect(await records.find().toArray()).toMatchObject([
      {
        _id: new ObjectId(body.id),
        tag: "invoice_paper",
        created_timestamp: expect.any(Date),
        data: {
          ...SHOPPER,
          invNum: invoice.number,
          invDate: invoice.day.replaceAll("-", ""),
          random_number: invoice.random,
        },
      },
    ]);
    const route = options.route && "fantail/record_status";
    const { ignored: _, ...standing } = body;
    expect(await post("record_status", { id: body.id }, { ...options, route })).toMatchObject({
      status: 200,
      body: standing,
    });
  },
);

test("a scanned code is checked as one, and a young invoice says when it will be", async () => {
  const { campaign, post, ministry } = await scene();
  expect((await post("submit_invoice", { qr: `\ufeff${qrOf(campaign.issued())}` })).body.status).toBe("approved");
  expect((await post("submit_invoice", typed(campaign.issued({ day: daysAgo(0) })))).body).toMatchObject({
    status: "pending",
    reason: "too_young",
    check_after: `${daysAgo(-2)}T16:00:00.000Z`,
  });
  expect(ministry.calls).toMatchObject([{ form: { type: "QRCode", encrypt: CHECK, sellerID: "12345675" } }]);
});

test("bad input gets a 4xx that names the field, and stores nothing", async () => {
  const { campaign, post, db, ministry } = await scene();
  const invoice = campaign.issued();
  const bad = [
    ["inv_num", { $ne: "" }],
    ["inv_num", undefined],
    ["inv_date", "03/04/2026"],
    ["inv_date", daysAgo(-2)],
    ["random_number", "12"],
    ["qr", "**right"],
    ["email", "nobody"],
    ["name", "x".repeat(300)],
  ];
  for (const [field, value] of bad) {
    expect(await post("submit_invoice", { ...typed(invoice), [field]: value })).toMatchObject({
      status: 400,
      body: { field },
    });
  }
  expect(await post("submit_invoice", { ...typed(campaign.issued()), qr: qrOf(invoice) })).toMatchObject({
    body: { field: "inv_num" },
  });
  expect((await post("submit_invoice", { ...typed(invoice), padding: "x".repeat(50_000) })).status).toBe(413);
  expect([await db.listCollections().toArray(), ministry.calls]).toEqual([[], []]);
});

test("a repeat makes one record, even at the same moment; a typo or a cheat blocks nobody", async () => {
  const { campaign, post, records, ministry } = await scene();
  const invoice = campaign.issued({ random: "4821", checkField: CHECK });
  const submit = async (fields) => (await post("submit_invoice", fields)).body;
  const typo = await submit({ ...typed(invoice), random_number: "4812" });
  expect(typo.reason).toBe("wrong_random_number");
  const repeats = await Promise.all(times(4, () => submit(typed(invoice))));
  repeats.push(
    await submit({ ...SHOPPER, qr: qrOf(invoice), email: " SHOPPER1@example.com", phone: "+886 900-000-000" }),
  );
  expect(new Set(repeats.map(({ id }) => id)).size).toBe(1);
  expect([repeats.at(-1).status, ministry.calls.length]).toEqual(["approved", 2]);
  expect((await submit({ ...typed(invoice), phone: "0911111111" })).reason).toBe("duplicate");
  expect(await records.countDocuments()).toBe(3);

  const other = campaign.issued({ checkField: CHECK });
  const forged = await submit({ ...SHOPPER, qr: qrOf(other, "A".repeat(24)) });
  expect(forged.status).toBe("pending");
  expect((await submit(typed(other))).id).not.toBe(forged.id);
  expect(
    await records.countDocuments({
      "data.invNum": other.number,
      "data.gov.status": "審核通過",
      "data.email": SHOPPER.email,
    }),
  ).toBe(1);
});

test.each(["hang", "gateway", { code: 998 }])(
  "if the ministry does %o, the submission is kept and pending",
  async (mischief) => {
    const { campaign, post, run, ministry } = await scene();
    ministry.misbehave = () => mischief;
    expect(await post("submit_invoice", typed(campaign.issued()))).toMatchObject({
      status: 200,
      body: { status: "pending", check_after: expect.any(String) },
    });
    ministry.misbehave = () => undefined;
    expect((await run("verify_invoices")).by_status).toEqual({ approved: 1 });
  },
);

test("a fault on our side is a 503, so that the caller sends it again", async () => {
  const { campaign, post, attempt, settings } = await scene();
  settings.uri = settings.uri.replace("//", "//nobody:nothing@");
  const { status, body } = await post("submit_invoice", typed(campaign.issued()));
  expect([status, body]).toEqual([503, { error: expect.stringContaining("again later") }]);
  const fromForm = await attempt("submit_invoice", typed(campaign.issued()));
  expect(fromForm).toMatchObject({ ok: false, error: { message: expect.stringContaining("refused the login") } });
});

test("a caller's text picks no resource, variable or host, and is no query", async () => {
  const { campaign, post, records } = await scene();
  const sneaky = {
    name: "$res:f/fantail/tw_einvoice",
    phone: "$WM_TOKEN",
    tw_einvoice: { base_url: "http://127.0.0.1:1" },
  };
  expect((await post("submit_invoice", { ...typed(campaign.issued()), ...sneaky })).body.status).toBe("approved");
  expect((await records.findOne()).data).toMatchObject({ name: sneaky.name, phone: sneaky.phone });
  const { insertedId } = await records.insertOne({ tag: "account", data: { gov: { status: "審查中" } } });
  const statuses = [];
  for (const id of [
    { $ne: null },
    '{"$ne":null}',
    '{"$regularExpression":{"pattern":"","options":""}}',
    "none",
    String(insertedId),
  ]) {
    statuses.push((await post("record_status", { id })).status);
  }
  expect(statuses).toEqual([400, 400, 400, 404, 404]);
});

test("a submission that would wait long for its turn is kept, and books nothing", async () => {
  const { campaign, post, ministry, db } = await scene({ account: { requests_per_second: 0.01 } });
  const booked = async () => (await db.collection("fantail_rates").findOne()).next;
  expect((await post("submit_invoice", typed(campaign.issued()))).body.status).toBe("approved");
  const before = await booked();
  expect(await post("submit_invoice", typed(campaign.issued()))).toMatchObject({
    status: 200,
    body: { status: "pending" },
  });
  expect([await booked(), ministry.calls.length]).toEqual([before, 1]);
});

test("an invoice that was rejected as not issued is asked about again if it is sent again a day later", async () => {
  const { campaign, ministry, post, passTime } = await scene();
  const invoice = campaign.unissued();
  const submit = async () => (await post("submit_invoice", typed(invoice))).body;
  const first = await submit();
  ministry.api.addInvoice(invoice);
  expect([first.reason, await submit(), ministry.calls.length]).toEqual(["not_issued", first, 1]);
  await passTime(DAY, ["updated_timestamp"]);
  expect(await submit()).toMatchObject({ id: first.id, status: "approved" });
});
