import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { daysAgo } from "../../cli/demo/campaign.ts";
import { bought, standing, startReceiver } from "../campaigns/support.ts";
import { DAY, scene, times, verdictOf } from "../support/scene.ts";
import { startJob } from "./jobs.ts";
import { Dice, isLong, LIMIT_MS, seed } from "./seed.ts";
import { MISCHIEF } from "./storm.ts";
import { passTime } from "./time.ts";

const [COUNT, ROUNDS] = isLong ? [2400, 6] : [300, 2];
const CAPS = { max_entries_per_person: 9, max_invoices_per_person_per_day: 2 };
const FINAL = { name: "tea", items: ["綠茶"], amount_per_entry: 100, min_amount: 150, ...CAPS };

test(`a campaign under faults ends with a calm run's entries, and its server hears of each (seed ${seed})`, {
  timeout: LIMIT_MS,
}, async () => {
  const [dice, receiver, stage] = [new Dice("campaign"), await startReceiver(), await scene()];
  const { campaign, ministry, records, db } = stage;
  const resourcesFor = (database) => ({
    "f/fantail/invoice_store": { ...stage.settings, database },
    "f/fantail/tw_einvoice": ministry.resource,
    ...receiver.resources,
  });
  const start = (flow, args = {}, database = db.databaseName) => startJob(flow, args, resourcesFor(database));
  const calmly = async (flow, args = {}, database = db.databaseName) => {
    const { ok, logs } = await (await start(flow, args, database)).done;
    expect(ok, logs).toBe(true);
  };
  const made = times(COUNT, () => {
    const more = { day: daysAgo(dice.between(10, 13)), ...(dice.fraction() < 0.05 && { status: "作廢" }) };
    const invoice = campaign.issued(bought(dice.between(50, 500), dice.pick(["綠茶", "綠茶", "綠茶", "咖啡"]), more));
    return campaign.submit("", invoice, { campaign: "tea", userId: `user-${dice.between(1, COUNT / 8)}` });
  });

  const calm = db.client.db(`${db.databaseName}_calm`);
  await calm.collection("Data").insertMany(made);
  await calmly("save_campaign", FINAL, calm.databaseName);
  await calmly("verify_invoices", { limit: COUNT }, calm.databaseName);
  const standingsIn = async (collection) => (await collection.find().sort({ _id: 1 }).toArray()).map(standing);
  const wanted = await standingsIn(calm.collection("Data"));
  await calm.dropDatabase();
  expect(wanted.filter((each) => each === "rejected over_limit").length).toBeGreaterThan(COUNT / 20);

  const luck = new Dice("campaign's servers");
  ministry.misbehave = (form) =>
    luck.fraction() < 0.05 ? MISCHIEF[luck.pick(["reset", "gateway"])](form) : { delayMs: luck.between(0, 40) };
  receiver.answer = (_, response) =>
    luck.fraction() < 0.1 ? void response.destroy() : luck.pick([200, 200, 200, 503]);
  await calmly("save_campaign", { ...FINAL, min_amount: 300 });
  // Younger records often arrive, and so are checked, before older ones.
  const arrivals = dice.shuffled(made);
  let killedAtWork = 0;
  for (let round = 0; round < ROUNDS; round++) {
    await records.insertMany(arrivals.splice(0, COUNT / ROUNDS));
    const [posts, checks] = [receiver.attempts.length, { batch_size: dice.between(20, 80), concurrency: 2 }];
    const [victim, sender, ...others] = await Promise.all([
      start("verify_invoices", checks),
      start("send_callbacks", { concurrency: 2 }),
      start("verify_invoices", checks),
      ...(round > 0
        ? [start("save_campaign", { ...FINAL, min_amount: round === ROUNDS - 1 ? 150 : 100 * round })]
        : []),
    ]);
    const killWhen = async (job, isTime) => {
      let isOver = false;
      const done = job.done.finally(() => (isOver = true));
      while (!isOver && !(await isTime())) await setTimeout(2);
      job.kill();
      if ((await done).killed) killedAtWork += 1;
    };
    await Promise.all([
      killWhen(victim, () => db.collection("fantail_campaigns").findOne({ "unsettled.0": { $exists: true } })),
      killWhen(sender, () => receiver.attempts.length > posts + 20),
      ...others.map(({ done }) => done),
    ]);
    const totals = await records
      .aggregate([
        { $match: { "data.gov.status": "審核通過" } },
        { $group: { _id: "$data.userId", entries: { $sum: "$fantail.entries" } } },
      ])
      .toArray();
    expect(totals.filter(({ entries }) => entries > CAPS.max_entries_per_person)).toEqual([]);
    await passTime(db, 120);
  }
  expect(killedAtWork, "jobs killed").toBeGreaterThan(1);
  expect(receiver.attempts.length, "posts, beside those that were taken").toBeGreaterThan(receiver.events.length);

  ministry.misbehave = () => undefined;
  receiver.answer = () => 200;
  await passTime(db, 86_400);
  await stage.passTime(DAY, ["fantail.lease.until", "fantail.callback.due_at", "fantail.callback_lease.until"]);
  await calmly("verify_invoices", { limit: COUNT });
  await calmly("send_callbacks", { limit: COUNT });
  expect(await standingsIn(records)).toEqual(wanted);
  const heard = new Map(
    receiver.events.toSorted((a, b) => a.data.sequence - b.data.sequence).map(({ data }) => [data.id, data]),
  );
  for (const record of await records.find().toArray()) {
    const { status, reason, entries } = heard.get(String(record._id)) ?? {};
    expect([`${status} ${reason ?? ""}`.trim(), entries]).toEqual([verdictOf(record), record.fantail.entries ?? 0]);
  }
});
