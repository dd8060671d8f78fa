// What becomes of a campaign when things arrive out of order, are corrected, or come after its end.
import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { daysAgo } from "../../cli/demo/campaign.ts";
import { closeEntries } from "../../scripts/lib/campaigns/draw_close.ts";
import { winnerRecordIds } from "../../scripts/lib/campaigns/draw_standing.ts";
import { drawWinners } from "../../scripts/lib/campaigns/draw_winners.ts";
import { purgeCampaign } from "../../scripts/lib/campaigns/purge.ts";
import { campaignNamed } from "../../scripts/lib/campaigns/store.ts";
import { DEFAULT_STATUS_WORDS as STATUS } from "../../scripts/lib/records/invoice_store.resource.ts";
import { leftToStore } from "../../scripts/lib/verify/intake/held.ts";
import { inProcess, typed } from "../intake/support.ts";
import { DAY, verdictOf } from "../support/scene.ts";
import { teaScene } from "./draw-scene.ts";

const items = [{ description: "茶", quantity: "1", unitPrice: "100", amount: 100 }];

async function staged(rules) {
  const stage = await teaScene(rules);
  const own = await inProcess(stage);
  const common = { campaign: "tea", file_root: { path: stage.root } };
  const terms = { prizes: [{ name: "Teapot", count: 1 }], seed_source: "the lottery", alternates: 2 };
  return {
    ...stage,
    ...own,
    close: (round, more = {}) => own.open((store) => closeEntries(store, { ...common, ...terms, round, ...more })),
    draw: (round) => own.open((store) => drawWinners(store, { ...common, round, seed: "1" })),
    purge: () => own.open((store) => purgeCampaign(store, { campaign: "tea", winners: false, dry_run: false })),
  };
}

test("a winner keeps the prize when a cap moves their entry, and stays out after a corrected phone", async () => {
  const { buy, run, close, draw, records, verdict } = await staged({ max_entries_per_person: 1 });
  const winner = buy(1, 100);
  await run("verify_invoices");
  await close("1");
  await draw("1");
  const setPhone = (phone) => records.updateOne({ _id: winner._id }, { $set: { "data.phone": phone } });
  await setPhone("0987654321");
  await expect(close("2", { dry_run: true })).rejects.toThrow(/no approved invoice has a ticket/);
  await setPhone(winner.data.phone);
  // The cap holds across spellings of the campaign too.
  buy(1, 100, { typed: { campaign: " Tea" } }).created_timestamp = new Date(Date.now() - 2 * DAY);
  await run("verify_invoices");
  expect(await verdict(winner)).toBe("rejected over_limit");
  expect((await draw("1")).winners).toMatchObject([{ withdrawn: false, doubtful: false }]);
});

test("a purge keeps the alternate whom the draw names, and ends every other record however it spells the name", async () => {
  const { buy, run, attempt, save, close, draw, purge, open, records, read, ministry } = await staged();
  const bought = [1, 2, 3].map((person) => buy(person, 100));
  await run("verify_invoices");
  await close("1");
  const { winners, alternates } = await draw("1");
  const [winner, first, second] = [...winners, ...alternates].map(({ record }) =>
    bought.find(({ _id }) => String(_id) === record),
  );
  const setStatus = ({ _id }, status) => records.updateOne({ _id }, { $set: { "data.gov.status": status } });
  await setStatus(second, STATUS.rejected);
  await close("2");
  await draw("2");
  await Promise.all([setStatus(second, STATUS.approved), setStatus(winner, STATUS.rejected)]);
  const kept = await open(async (store) => winnerRecordIds(store, await campaignNamed(store, "tea")));
  expect(kept).toEqual([second._id, first._id]);

  const waiting = buy(4, 100, { typed: { campaign: "ＴＥＡ" } });
  await save();
  await expect(close("3")).rejects.toThrow(/1 record of this round is still pending/);
  for (const [flow, args] of Object.entries({
    erase_campaign_people: { campaign: "tea" },
    purge_campaign: { campaign: "tea" },
    erase_person: { phone: "0912345004" },
  })) {
    expect((await attempt(flow, { ...args, dryrun: true })).error.message).toMatch(/^dryrun: is no input/);
  }
  expect(await purge()).toMatchObject({ invoices: 2, winners_kept: 2 });
  const [late, calls] = [buy(5, 100), ministry.calls.length];
  late.created_timestamp = new Date(Date.now() + 1000);
  await run("verify_invoices");
  const ended = [await read(waiting), await read(late)];
  expect(ended.map(verdictOf)).toEqual(["rejected campaign_ended", "rejected campaign_ended"]);
  expect([ended[0].data.phone, ministry.calls.length]).toEqual([undefined, calls]);
});

test("only submissions whose campaign may yet be saved are held, and a pending one shows no entries", async () => {
  const { campaign, submit, submitAll, purge } = await staged();
  const heldOf = async (take, fields) => {
    const request = { fields, isAcknowledged: true };
    return take(fields, request).then(
      () => undefined,
      (error) => leftToStore(request, error)?.fields,
    );
  };
  const to = (name) => typed(campaign.issued(), { campaign: name, email: "無" });
  const invoices = [to("tea"), to("coffee"), to("x".repeat(101))];
  expect(await heldOf(submitAll, { invoices })).toEqual({ invoices: [invoices[1]] });
  expect(await heldOf(submit, invoices[1])).toEqual(invoices[1]);
  expect(await submit(to("tea"))).toMatchObject({ status: "pending", entries: 0 });
  await purge();
  for (const name of ["tea", "x".repeat(101), "\u200b"]) expect(await heldOf(submit, to(name))).toBeUndefined();
});

test("a record was registered at the earliest of its repeats", async () => {
  const { campaign, submit, run, root, records } = await staged({ register_until: daysAgo(5) });
  const [imported, resent] = [1, 2].map(() => campaign.issued({ items, day: daysAgo(10) }));
  const fields = typed(resent, { user_id: "U1", campaign: "tea" });
  await submit(fields);
  const row = (days) => `${imported.number},${imported.day},${imported.random},U1,-,${daysAgo(days)} 10:00:00\n`;
  writeFileSync(`${root}/a.csv`, `發票號碼,發票日期,隨機碼,會員編號,信箱,登錄時間\n${[2, 8, 3].map(row).join("")}`);
  expect(await run("import_invoices", { path: "a.csv", campaign: "tea" })).toMatchObject({ imported: 1, repeated: 2 });
  const verdicts = async () => {
    await run("verify_invoices");
    return (await records.find().toArray()).map(verdictOf);
  };
  expect(await verdicts()).toEqual(["rejected registered_late", "approved"]);
  await submit(fields, { receivedAt: new Date(Date.now() - 8 * DAY) });
  expect(await verdicts()).toEqual(["approved", "approved"]);
});
