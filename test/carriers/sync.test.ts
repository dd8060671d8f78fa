import { expect, test } from "vitest";
import { daysAgo } from "../../cli/demo/campaign.ts";
import { invoiceKey } from "../../scripts/lib/ministry/term.ts";
import { invoiceStore } from "../../scripts/lib/records/invoice_store.resource.ts";
import { withStore } from "../../scripts/lib/records/store.ts";
import { monthsToRead } from "../../scripts/lib/verify/carriers/months.ts";
import { syncedPurchases } from "../../scripts/lib/verify/carriers/purchases.ts";
import { MINUTE, scene, times, until } from "../support/scene.ts";
import { hasShared, sharedSample } from "../support/shared.ts";

const BOUND = { gov: { status: "綁定成功" } };
const synced = (records) => records.find({ tag: "invoice_carrier" }).sort({ "data.invNum": 1 }).toArray();
const asked = (ministry, action) => ministry.calls.filter(({ form }) => form.action === action).map(({ form }) => form);

test("every month and page is stored once, with items, and donated invoices are masked", async () => {
  const { campaign, ministry, run, records, read } = await scene();
  ministry.api.pageSize = 3;
  const invoices = [
    ...times(8, () => campaign.unissued({ day: daysAgo(0) })),
    campaign.unissued({ day: daysAgo(170) }),
  ];
  const donated = campaign.unissued({ number: "ZZ12345678", donated: true });
  const carrier = campaign.carrier("", BOUND, [...invoices, donated]);
  campaign.carrier("", {}, [campaign.unissued()]);
  expect((await run("sync_carrier_invoices", { dry_run: true })).totals).toEqual({ new_invoices: 10 });
  expect(await synced(records)).toEqual([]);
  expect((await run("sync_carrier_invoices")).summary).toBe("Synced 1 carrier: 1 still bound, 10 new invoices.");

  const stored = await synced(records);
  expect(stored.map(({ data }) => data.invNum)).toEqual([...invoices.map(({ number }) => number), "ZZ12345***"]);
  expect(stored[8].data).toMatchObject({
    invDate: daysAgo(170).replaceAll("-", ""),
    card_no: carrier.data.card_no,
    carrier_id: carrier._id,
    total: "70",
    items: [{ description: "烏龍茶", quantity: "2", unit_price: "35", amount: "70" }],
  });
  expect(JSON.stringify(stored)).not.toContain(donated.number);
  expect((await read(carrier)).data).toEqual(carrier.data);
});

test("the next sync starts where the last stopped, less the overlap, and sees late uploads, voids and donations", async () => {
  const { campaign, ministry, run, records } = await scene();
  const invoices = times(2, () => campaign.unissued({ day: daysAgo(3) }));
  campaign.carrier("", BOUND, invoices);
  await run("sync_carrier_invoices");
  ministry.calls.length = 0;
  invoices[0].status = "作廢";
  invoices[1].donated = true;
  invoices.push(campaign.unissued({ day: daysAgo(14) }));
  expect((await run("sync_carrier_invoices")).totals).toEqual({ new_invoices: 1 });
  expect(asked(ministry, "carrierInvChk")[0].startDate).toBe(daysAgo(14).replaceAll("-", "/"));
  expect(asked(ministry, "carrierInvDetail").map(({ invNum }) => invNum)).toEqual([invoices[2].number]);
  expect((await synced(records)).map(({ data }) => [data.invNum.slice(-3), data.invStatus])).toEqual([
    ["***", "已確認"],
    ["001", "作廢"],
    ["004", "已確認"],
  ]);
});

test("a changed code ends that binding and no other, and an invoice without items is asked for again", async () => {
  const { campaign, ministry, run, records, verdict } = await scene();
  const [old, other] = [campaign.unissued({ day: daysAgo(100) }), campaign.unissued()];
  const [changed, kept] = [campaign.carrier("", BOUND), campaign.carrier("", BOUND, [old, other])];
  ministry.api.addCarrier({ barcode: changed.data.card_no, code: "changed since" });
  ministry.misbehave = ({ invNum }) => (invNum === old.number ? "gateway" : undefined);
  expect((await run("sync_carrier_invoices")).by_reason).toEqual({ wrong_verification_code: 1, http_error: 1 });
  expect([await verdict(changed), await verdict(kept)]).toEqual(["failed wrong_verification_code", "bound"]);
  expect((await synced(records)).map(({ data }) => data.items?.length)).toEqual([undefined, 1]);
  ministry.misbehave = () => undefined;
  await run("sync_carrier_invoices");
  expect((await synced(records)).map(({ data }) => data.items?.length)).toEqual([1, 1]);
});

test("a kill halfway and a rerun add nothing twice, nor do two records of one carrier", async () => {
  const { campaign, ministry, start, run, records, passTime } = await scene();
  const carriers = times(4, () =>
    campaign.carrier(
      "",
      BOUND,
      times(10, () => campaign.unissued()),
    ),
  );
  campaign.carrier("", carriers[0].data);
  ministry.misbehave = () => (asked(ministry, "carrierInvDetail").length > 20 ? "hang" : undefined);
  const doomed = await start("sync_carrier_invoices");
  await until(() => asked(ministry, "carrierInvDetail").length > 20);
  await doomed.kill();
  ministry.misbehave = () => undefined;
  await passTime(2 * MINUTE);
  await run("sync_carrier_invoices");
  const stored = await synced(records);
  expect([stored.length, new Set(stored.map(({ data }) => data.invNum)).size]).toEqual([40, 40]);
  expect(stored.filter(({ data }) => !data.items)).toEqual([]);
});

test("an outage unbinds nothing", async () => {
  const { campaign, ministry, attempt, records } = await scene();
  times(20, () => campaign.carrier("", BOUND));
  ministry.misbehave = () => "gateway";
  expect((await attempt("sync_carrier_invoices")).error.name).toBe("OutageError");
  expect(await records.countDocuments({ "data.gov": BOUND.gov })).toBe(20);
});

test.skipIf(!hasShared)("a captured list is dated by its moment in Taipei", async () => {
  const { campaign, ministry, run, records } = await scene({ store: { invoice_date_from: undefined } });
  campaign.carrier("", BOUND);
  const body = sharedSample("mof/carrier-header-v03.json");
  ministry.misbehave = ({ action }) => (action === "carrierInvChk" ? { body } : undefined);
  await run("sync_carrier_invoices");
  expect(await synced(records)).toMatchObject([
    { data: { invDate: "20180310", invPeriod: "10704", total: "16", donated: false } },
  ]);
});

test("months are cut at their ends and their periods, and reach as far back as the ministry's lists", () => {
  const read = (periods, synced, today) =>
    monthsToRead(periods, synced, 10, today).map(({ from, to }) => `${from} ${to}`);
  const spring = { from: "2024-02-10", to: "2024-03-05" };
  expect(read([{}], { through: "2024-01-30", periods: [{}] }, "2024-03-01")).toEqual([
    "2024-01-20 2024-01-31",
    "2024-02-01 2024-02-29",
    "2024-03-01 2024-03-01",
  ]);
  expect(["2024-03-31", "2024-04-01"].map((today) => read([{}], {}, today)[0])).toEqual([
    "2023-07-01 2023-07-31",
    "2023-09-01 2023-09-30",
  ]);
  const synced = { through: "2024-04-01", periods: [spring] };
  expect(read([spring], synced, "2024-04-02")).toEqual([]);
  expect(read([{ ...spring, from: "2024-02-09" }], synced, "2024-04-02")).toEqual([
    "2024-02-09 2024-02-29",
    "2024-03-01 2024-03-05",
  ]);
});

test("only the period's purchases are stored, and a longer period fetches those that were passed over", async () => {
  const store = { invoice_date_from: daysAgo(60), invoice_date_to: daysAgo(40) };
  const { campaign, run, records, settings } = await scene({ store });
  const invoices = [205, 61, 60, 40, 39].map((days) => campaign.unissued({ day: daysAgo(days) }));
  campaign.carrier("", BOUND, invoices);
  const numbers = async () => (await synced(records)).map(({ data }) => data.invNum);
  await run("sync_carrier_invoices");
  expect(await numbers()).toEqual([invoices[2].number, invoices[3].number]);
  settings.invoice_date_from = undefined;
  await run("sync_carrier_invoices");
  expect(await numbers()).toEqual(invoices.slice(0, 4).map(({ number }) => number));
});

test("a barcode that two people bound gives its invoices to the older binding, as purchases", async () => {
  const { campaign, ministry, run, records, settings, save } = await scene();
  const invoices = [{}, { status: "作廢" }, { businessBuyer: true }].map((more) => campaign.unissued(more));
  const younger = campaign.carrier("", BOUND, invoices);
  await run("sync_carrier_invoices");
  const older = campaign.carrier("", { ...younger.data, userId: "another", card_no: younger.data.card_no.slice(1) });
  older.created_timestamp = "2020/1/1 上午 9:00:00";
  await save();
  ministry.calls.length = 0;
  expect((await run("sync_carrier_invoices")).totals).toEqual({ new_invoices: 0, bound_earlier_by_another: 1 });
  expect(asked(ministry, "carrierInvDetail")).toEqual([]);

  const purchases = await withStore(invoiceStore.parse(settings), (store) =>
    syncedPurchases(store, [older._id])
      .next()
      .then(({ value }) => value),
  );
  expect(purchases.map(({ state }) => state).sort()).toEqual(["other", "valid", "voided"]);
  expect(purchases.find(({ state }) => state === "valid").purchase).toMatchObject({
    invoice: invoiceKey(invoices[0]),
    day: invoices[0].day,
    total: "70",
    items: [{ description: "烏龍茶" }],
  });
  expect(await synced(records)).toHaveLength(3);
});

test("a donated invoice is one masked record however it is listed later, and its whole number is nowhere", async () => {
  const { campaign, run, records, db } = await scene();
  const made = ["DA11111987", "DB22222987", "DC33333987"].map((number) =>
    campaign.unissued({ number, day: daysAgo(1) }),
  );
  const [atOnce, later, maskedLater] = made;
  atOnce.donated = true;
  campaign.carrier("", BOUND, made);
  await run("sync_carrier_invoices");
  later.donated = true;
  Object.assign(maskedLater, { donated: true, number: "DC33333***" });
  atOnce.number = "DA11111***";
  expect((await run("sync_carrier_invoices")).totals).toEqual({ new_invoices: 0 });
  expect((await synced(records)).map(({ data }) => [data.invNum, data.items.length])).toEqual([
    ["DA11111***", 1],
    ["DB22222***", 1],
    ["DC33333***", 1],
  ]);
  const everything = await Promise.all((await db.collections()).map((each) => each.find().toArray()));
  expect(JSON.stringify(everything)).not.toMatch(/D[ABC]\d{5}987/);
});

test("a ministry that calls every code wrong unbinds nobody", async () => {
  const { campaign, ministry, attempt, records } = await scene();
  times(30, () => campaign.carrier("", BOUND));
  ministry.misbehave = ({ action }) => (action === "carrierInvChk" ? "no" : undefined);
  expect((await attempt("sync_carrier_invoices")).ok).toBe(false);
  expect(await records.countDocuments({ "data.gov.status": BOUND.gov.status })).toBe(30);
});

test.each([{ code: 950 }, "gateway"])(
  "stuck invoices (%o) keep no others from being stored whole",
  async (mischief) => {
    const { campaign, ministry, attempt, records } = await scene();
    const stuck = times(3, () => campaign.unissued({ day: daysAgo(100) }));
    campaign.carrier("", BOUND, [...stuck, ...times(5, () => campaign.unissued())]);
    ministry.misbehave = ({ invNum }) => (stuck.some(({ number }) => number === invNum) ? mischief : undefined);
    expect((await attempt("sync_carrier_invoices")).ok).toBe(mischief !== "gateway");
    expect(await synced(records)).toHaveLength(8);
    expect((await attempt("sync_carrier_invoices")).result.summary).toContain("1 without a clear answer");
    expect((await synced(records)).map(({ data }) => data.items?.length ?? 0)).toEqual([0, 0, 0, 1, 1, 1, 1, 1]);
  },
);
