import { expect, test } from "vitest";
import { daysAgo } from "../../cli/demo/campaign.ts";
import { termBefore, termOf } from "../../scripts/lib/ministry/term.ts";
import { scene, times, until } from "../support/scene.ts";

const DAY = daysAgo(100);
const DRAW = { term: termOf(DAY), special: "87654321", grand: "76543210", first: ["55551777", "44444010", "33333333"] };
const APPROVED = { gov: { status: "審核通過" } };
const lookups = (ministry) => ministry.calls.filter(({ form }) => form.action === "QryWinningList");

test("it waits for the draw, through a transient error, then marks each approved invoice of the term", async () => {
  const { campaign, ministry, run, read } = await scene();
  const submit = (number, more = {}, typed = {}) =>
    campaign.submit("", campaign.issued({ number, day: DAY, ...more }), typed);
  const free = [{ description: "贈品", quantity: "1", unitPrice: "0", amount: "0" }];
  const refunded = campaign.issued({ number: "AE00000777", day: DAY });
  const made = [
    submit("AA87654321"),
    submit("AB00051777", {}, { invNum: "ab-00051777", ...APPROVED }),
    submit("AC07654321"),
    submit("AD33333333", { items: free }),
    campaign.submit("", refunded),
    submit("AF33333333", { status: "作廢" }),
    submit("AG33333333", { day: daysAgo(200) }),
    submit("AH33333333", {}, { invDate: "?", ...APPROVED }),
  ];
  await run("verify_invoices");
  ministry.misbehave = () => {
    if (lookups(ministry).length === 3) ministry.api.addDraw(DRAW);
    return lookups(ministry).length === 2 ? "gateway" : undefined;
  };
  const result = await run("check_prizes", { term: Number(DRAW.term), poke_interval: 1 });

  const prizes = async () =>
    (await Promise.all(made.map(read))).map(({ fantail }) => fantail?.prize && Object.values(fantail.prize).slice(1));
  expect(await prizes()).toEqual([
    ["special", 1e7],
    ["fourth", 4000],
    ["none", 0],
    ["none", 0],
    ["sixth", 200],
    undefined,
    undefined,
    undefined,
  ]);
  expect(result).toMatchObject({ invoices: 5, total_amount: 10_004_200, unreadable: { ids: [String(made[7]._id)] } });
  expect(lookups(ministry)).toHaveLength(3);

  refunded.status = "作廢";
  await run("recheck_approved");
  expect((await prizes())[4]).toBeUndefined();
});

test("a skip marks nothing, a refused app id fails at once, and the term is by default the last", async () => {
  const { campaign, ministry, attempt, account, records } = await scene();
  campaign.submit("", campaign.issued({ day: DAY }), APPROVED);
  expect((await attempt("check_prizes", { timeout: 0, soft_fail: true })).skipped).toBe(true);
  expect([termBefore(daysAgo(0)), termBefore(daysAgo(-1))]).toContain(lookups(ministry)[0].form.invTerm);
  expect((await attempt("check_prizes", { term: "11203" })).error.message).toMatch(/^term: must be/);
  account.app_id = "someone else";
  expect((await attempt("check_prizes", { soft_fail: true })).error.name).toBe("SetupError");
  expect(await records.find().toArray()).toEqual(campaign.records);
});

test("a kill halfway and a rerun mark every invoice, with one call each", async () => {
  const { campaign, ministry, start, run, records } = await scene();
  ministry.api.addDraw(DRAW);
  times(12_000, () => campaign.submit("", campaign.unissued({ day: DAY }), APPROVED));
  const doomed = await start("check_prizes", { term: DRAW.term });
  await until(() => records.findOne({ _id: campaign.records[0]._id, "fantail.prize": { $exists: true } }));
  await doomed.kill();
  const { tiers, winners } = await run("check_prizes", { term: DRAW.term });
  expect(await records.countDocuments({ "fantail.prize.term": DRAW.term })).toBe(12_000);
  expect(tiers.filter(({ count }) => count > 0)).toMatchObject([
    { tier: "fifth", count: 4 },
    { tier: "sixth", count: 32 },
  ]);
  expect([winners.length, ministry.calls.length]).toEqual([36, 2]);
});

test("a person's approval wins no prize that the ministry's answer rules out, and an invoice counts once", async () => {
  const { campaign, ministry, run, read, records } = await scene();
  ministry.api.addDraw(DRAW);
  const winner = (letters, more) => campaign.issued({ number: `${letters}87654321`, day: DAY, ...more });
  const items = [{ description: "贈品", quantity: "1", unitPrice: "0", amount: "0" }];
  const reversed = campaign.submit("", winner("AA", { items }));
  const unusual = campaign.submit("", winner("AB", { items, status: "退回" }));
  const business = campaign.submit("", winner("AC", { businessBuyer: true }));
  const olderBusiness = campaign.submit("", winner("AD", { businessBuyer: true }), APPROVED);
  const corrected = campaign.submit("", winner("AE", { items }));
  const twice = winner("AF");
  const repeats = times(2, () => campaign.submit("", twice, APPROVED));
  await run("verify_invoices");
  const ids = [reversed, unusual, business, corrected].map(({ _id }) => String(_id));
  await run("review_records", { action: "reject", ids });
  await records.updateOne({ _id: corrected._id }, { $set: { "data.invNum": winner("AG").number } });
  await run("review_records", { action: "approve", ids });
  await run("recheck_approved");
  const result = await run("check_prizes", { term: DRAW.term });

  const stored = await Promise.all([reversed, unusual, business, olderBusiness, corrected, ...repeats].map(read));
  expect(stored.map(({ fantail }) => fantail.prize.amount)).toEqual([0, 0, 0, 0, 1e7, 1e7, 1e7]);
  expect(stored.map(({ fantail }) => fantail.receipt?.total).slice(0, 5)).toEqual([
    "0",
    "0",
    undefined,
    undefined,
    undefined,
  ]);
  expect(result).toMatchObject({ invoices: 6, total_amount: 2e7, repeated: { count: 1 } });
  expect(result.summary).toContain("1 more approval of the same winning invoices must not be paid");
});

test("a winner whose recheck gave no clear answer is flagged", async () => {
  const { campaign, ministry, run } = await scene();
  ministry.api.addDraw(DRAW);
  const [unclear] = ["退回", "已確認"].map((status, at) =>
    campaign.submit("", campaign.issued({ number: `A${"AB"[at]}87654321`, day: DAY, status }), APPROVED),
  );
  await run("recheck_approved");
  const { winners, doubtful, summary } = await run("check_prizes", { term: DRAW.term });
  expect(winners.map(({ doubt }) => doubt).sort()).toEqual(["other_status", undefined]);
  expect(doubtful).toEqual({ count: 1, ids: [String(unclear._id)] });
  expect(summary).toContain("the recheck of 1 winner gave no clear answer");
});

test("the term that ended last goes by Taipei's day, when Seoul's has already turned", async () => {
  const { ministry, attempt } = await scene();
  await attempt("wait_for_winning_numbers", { date: "2024-06-30T15:30:00Z", timeout: 0 });
  expect(lookups(ministry).map(({ form }) => form.invTerm)).toEqual(["11304"]);
});
