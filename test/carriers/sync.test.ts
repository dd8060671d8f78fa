import { expect, test } from "vitest";
import { daysAgo } from "../../cli/demo/campaign.ts";
import { monthsToRead } from "../../scripts/lib/verify/carriers/sync.ts";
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
  const { campaign, ministry, run, records } = await scene();
  campaign.carrier("", BOUND);
  const body = sharedSample("mof/carrier-header-v03.json");
  ministry.misbehave = ({ action }) => (action === "carrierInvChk" ? { body } : undefined);
  await run("sync_carrier_invoices");
  expect(await synced(records)).toMatchObject([
    { data: { invDate: "20180310", invPeriod: "10704", total: "16", donated: false } },
  ]);
});

test("months are cut at their ends, and reach six back at most", () => {
  expect(monthsToRead("2023-12-20", "2024-03-01")).toEqual([
    { from: "2023-12-20", to: "2023-12-31" },
    { from: "2024-01-01", to: "2024-01-31" },
    { from: "2024-02-01", to: "2024-02-29" },
    { from: "2024-03-01", to: "2024-03-01" },
  ]);
  expect([undefined, "2020-01-01"].map((from) => monthsToRead(from, "2024-03-31")[0].from)).toEqual([
    "2023-09-01",
    "2023-09-01",
  ]);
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
