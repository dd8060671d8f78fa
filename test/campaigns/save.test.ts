import { expect, test } from "vitest";
import { daysAgo } from "../../cli/demo/campaign.ts";
import { scene } from "../support/scene.ts";
import { bought, enter, standing, standings } from "./support.ts";

const TEA = { name: "tea", items: ["綠茶"], amount_per_entry: 100 };

test("a changed rule is previewed, then judges again with no call, and its versions are kept", async () => {
  const stage = await scene();
  const { campaign, ministry, run, records } = stage;
  const rules = { ...TEA, purchase_from: daysAgo(15), min_amount: 199, max_entries_per_person: 5 };
  const shared = campaign.issued(bought(150));
  const made = [
    enter(campaign, "ann", 150),
    enter(campaign, "ann", 350),
    enter(campaign, "ann", 400),
    enter(campaign, "ann", 200),
    enter(campaign, "bo", 300, bought(300, "咖啡")),
    enter(campaign, "bo", 300, { day: daysAgo(20) }),
    enter(campaign, "", 300, {}, { name: "", email: "", phone: "" }),
    enter(campaign, "cy", 300, {}, { campaign: "tae" }),
    campaign.submit("", campaign.issued()),
    ...["di", "ed"].map((userId) => campaign.submit("", shared, { campaign: "tea", userId })),
  ];
  await run("save_campaign", rules);
  await run("verify_invoices");
  const [low, late] = ["rejected below_minimum", "rejected out_of_period"];
  const others = ["needs_review no_person", "needs_review unknown_campaign", "approved"];
  const first = [low, "approved 3", "approved 2", "rejected over_limit", "rejected no_matching_items", late];
  expect(await standings(stage, made)).toEqual([...first, ...others, low, low]);
  expect(stage.callsAbout(made[5])).toEqual([]);
  expect(await run("record_status", { id: String(made[0]._id) })).toMatchObject({
    entries: 0,
    message: "單張發票活動商品的金額須滿 199 元。",
  });

  const [calls, before] = [ministry.calls.length, await records.find().toArray()];
  const looser = { ...rules, name: " TEA", purchase_from: daysAgo(30), min_amount: null };
  const preview = await run("save_campaign", { ...looser, dry_run: true });
  expect(await records.find().toArray()).toEqual(before);
  const saved = await run("save_campaign", looser);
  const second = ["approved 1", "approved 3", "approved 1", first[3], first[4], "pending"];
  expect(await standings(stage, made)).toEqual([...second, ...others, "approved 1", "rejected duplicate"]);
  expect(ministry.calls.length).toBe(calls);
  expect(saved.summary).toBe(
    'Saved version 2 of "tea": 5 records changed, for 1 entry more. Left empty, and so no longer a rule: min_amount.',
  );
  expect(new Set(preview.changes)).toEqual(new Set(saved.changes));
  expect(saved.versions).toMatchObject([{ version: 2 }, { version: 1, rules: { min_amount: 199 } }]);
  expect(saved.versions[1].saved_by).toMatch(/\w/);
  expect(await run("save_campaign", looser)).toMatchObject({ version: 2, changed: 0 });

  await run("save_campaign", { ...TEA, name: "tae" });
  await run("save_campaign", TEA);
  await run("verify_invoices");
  expect((await standings(stage, made)).slice(2, 8)).toEqual([
    "approved 4",
    "approved 2",
    first[4],
    "approved 3",
    "approved 3",
    "approved 3",
  ]);
  expect(ministry.calls.length).toBe(calls + 2);
});

test("a void or a rejection hands its room on, and people's decisions outlast caps and new rules", async () => {
  const stage = await scene();
  const { campaign, ministry, run, records } = stage;
  const rules = { ...TEA, max_entries_per_person: 4 };
  const voidedLater = campaign.issued(bought(200));
  const made = [
    campaign.submit("", voidedLater, { campaign: "tea", userId: "ann" }),
    enter(campaign, "ann", 200),
    enter(campaign, "ann", 50),
    enter(campaign, "ann", 300),
    enter(campaign, "ann", 100),
  ];
  const decide = (action, record) => run("review_records", { action, ids: [String(record._id)] });
  const over = "rejected over_limit";
  await run("save_campaign", rules);
  await run("verify_invoices");
  await decide("approve", made[2]);
  expect(await standings(stage, made)).toEqual(["approved 2", "approved 2", over, over, over]);

  voidedLater.status = "作廢";
  await run("recheck_approved");
  expect(await standings(stage, made)).toEqual(["rejected voided", "approved 2", "approved 1", "approved 1", over]);
  const calls = ministry.calls.length;
  await decide("reject", made[1]);
  expect((await standings(stage, made)).slice(2)).toEqual(["approved 1", "approved 3", over]);

  await records.updateOne({ _id: made[3]._id }, { $set: { "data.gov.status": "審核失敗" } });
  await run("save_campaign", { ...rules, min_amount: 60 });
  expect((await standings(stage, made)).slice(1)).toEqual([
    "rejected rejected_by_hand",
    "approved 1",
    "rejected 3",
    "approved 1",
  ]);
  expect(ministry.calls.length).toBe(calls);
});

test("one receipt enters two campaigns for one call, unless another person registers it", async () => {
  const stage = await scene();
  const { campaign, ministry, run } = stage;
  const receipt = campaign.issued(bought(200));
  const made = ["tea ann", "shop ann", "tea ann", "late ann", "other bo"].map((text) => {
    const [name, userId] = text.split(" ");
    return campaign.submit("", receipt, { campaign: name, userId });
  });
  const late = { name: "late", register_until: daysAgo(3) };
  for (const rules of [TEA, { name: "shop", sellers: [12345675] }, { name: "other" }, late]) {
    await run("save_campaign", rules);
  }
  await run("verify_invoices");
  expect(await standings(stage, made)).toEqual([
    "approved 2",
    "approved 1",
    "rejected duplicate",
    "rejected registered_late",
    "needs_review contested",
  ]);
  expect(ministry.calls).toHaveLength(1);
});

test("a team's own data.campaign means nothing until a campaign is saved, and its approvals then get entries", async () => {
  const stage = await scene();
  const { campaign, run, attempt } = stage;
  const made = [enter(campaign, "ann", 200), enter(campaign, "bo", 300, { businessBuyer: true })];
  expect((await attempt("save_campaign", { ...TEA, exclude_items: ["茶"] })).error.message).toMatch(/exclude_items/);
  await run("verify_invoices");
  await run("review_records", { action: "approve", ids: [String(made[1]._id)] });
  expect(await standings(stage, made)).toEqual(["approved", "approved"]);
  await run("save_campaign", TEA);
  expect(standing(await stage.read(made[0]))).toBe("approved 2");
  expect(standing(await stage.read(made[1]))).toMatch(/^approved \d/);
});
