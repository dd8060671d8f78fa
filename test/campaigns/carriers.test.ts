import { expect, test } from "vitest";
import { daysAgo } from "../../cli/demo/campaign.ts";
import { scene } from "../support/scene.ts";
import { bought, standing } from "./support.ts";

test("carriers' invoices enter by themselves, once in each campaign, and follow voids, donations and rules", async () => {
  const { campaign, run, records, db } = await scene({ store: { invoice_date_from: daysAgo(12) } });
  const [first, second] = [20, 15].map((days) => campaign.unissued(bought(300, "綠茶", { day: daysAgo(days) })));
  const [onPaper, coffee] = [campaign.issued(bought(100)), campaign.unissued(bought(200, "咖啡"))];
  const others = [{ donated: true }, { status: "作廢" }].map((more) => campaign.unissued(bought(500, "綠茶", more)));
  campaign.carrier("bound", { userId: "ann" }, [second, first, onPaper, coffee, ...others]).created_timestamp =
    new Date(daysAgo(40));
  campaign.submit("", onPaper, { campaign: "tea", userId: "ann" });
  const entered = async (name) => {
    const found = await records.find({ "data.campaign": name }).sort({ created_timestamp: 1 }).toArray();
    return found.map((record) => `${record.data.invNum} ${standing(record)}`);
  };
  const tea = { name: "tea", items: ["綠茶"], amount_per_entry: 100, max_entries_per_person: 5, carriers: true };
  await run("save_campaign", { ...tea, purchase_from: daysAgo(30) });
  await run("verify_invoices");
  await run("validate_carriers");
  await run("sync_carrier_invoices");
  expect(await entered("tea")).toEqual([
    `${first.number} approved 3`,
    `${second.number} approved 2`,
    `${onPaper.number} rejected duplicate`,
    `${onPaper.number} rejected over_limit`,
  ]);

  const rules = { name: "coffee", items: ["咖啡"], carriers: true };
  const preview = await run("save_campaign", { ...rules, dry_run: true });
  expect(preview.changes).toMatchObject([{ from: "in a carrier", to: "approved", records: 1, entries: 1 }]);
  expect(await entered("coffee")).toEqual([]);
  await run("save_campaign", rules);
  expect(await entered("coffee")).toEqual([`${coffee.number} approved 1`]);
  await run("save_campaign", { ...rules, carriers: false });
  expect(await entered("coffee")).toEqual([`${coffee.number} rejected carriers_excluded`]);

  first.status = "作廢";
  second.donated = true;
  await run("sync_carrier_invoices", { overlap_days: 30 });
  expect(await entered("tea")).toEqual([
    `${first.number} rejected voided`,
    `${second.number.slice(0, 7)}*** approved 3`,
    `${onPaper.number} rejected duplicate`,
    `${onPaper.number} approved 1`,
  ]);
  const everything = await Promise.all((await db.collections()).map((each) => each.find().toArray()));
  expect(JSON.stringify(everything)).not.toContain(second.number);
});
