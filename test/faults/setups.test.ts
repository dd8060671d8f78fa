import { MongoClient } from "mongodb";
import { expect, onTestFinished, test } from "vitest";
import { startMongod } from "../../cli/mongod.ts";
import { type Clock, startBun } from "./jobs.ts";
import { isLong, LIMIT_MS, seed } from "./seed.ts";
import { ALL, FLOWS, startTrial, type Trial } from "./trial.ts";

// At any hour, one of the first two is on another day than Taipei. Each is wrong by more than a lease or a stamp lasts.
const CLOCKS: Clock[] = [
  { zone: "Pacific/Kiritimati", aheadSeconds: 420 },
  { zone: "Pacific/Pago_Pago", aheadSeconds: -420 },
  { zone: "Asia/Kathmandu", aheadSeconds: 1800 },
  { zone: "America/St_Johns", aheadSeconds: -240 },
];

test("the tests' wrong clock reaches a job", async () => {
  const code = "console.log(JSON.stringify([Date.now(), +new Date(), new Date().getTimezoneOffset()]))";
  const [now, date, offset] = JSON.parse((await startBun(["-e", code], CLOCKS[0]).ended).output);
  expect(Math.min(now, date)).toBeGreaterThan(Date.now() + 300_000);
  expect(offset).toBe(-14 * 60);
});

test(`workers' clocks and time zones change nothing (seed ${seed})`, { timeout: LIMIT_MS }, async () => {
  const trial = await startTrial("clocks", isLong ? 2000 : 300);
  await trial.store();
  const began = new Date();
  await overlap(trial, trial.dice.shuffled(CLOCKS.slice(0, isLong ? 4 : 2)));

  await trial.expectNothingLost();
  const stamped = {
    "fantail.run_id": { $exists: true },
    updated_timestamp: { $not: { $gte: began, $lte: new Date() } },
  };
  expect(await trial.records.countDocuments(stamped), "verdicts stamped by a worker's clock").toBe(0);
  const young = await trial.records.distinct("fantail.check.due_at", { "fantail.check.reason": "too_young" });
  expect(new Set(young.map((due) => due.toISOString().slice(11))), "Taipei's midnight").toEqual(
    new Set(["16:00:00.000Z"]),
  );
});

test(`a database user who may not create indexes changes nothing (seed ${seed})`, { timeout: LIMIT_MS }, async () => {
  const mongod = await startMongod({ auth: true });
  onTestFinished(() => mongod.stop());
  const as = (user: string) => mongod.uri.replace("//", `//${user}:password-of-${user}@`);
  await asAdmin(mongod.uri, { createUser: "root", pwd: "password-of-root", roles: ["root"] });
  const resource = { db: "faults_no_indexes", collection: "" };
  const privileges = [{ resource, actions: ["find", "insert", "update", "remove"] }];
  await asAdmin(as("root"), { createRole: "records_only", privileges, roles: [] });
  await asAdmin(as("root"), { createUser: "clerk", pwd: "password-of-clerk", roles: ["records_only"] });
  const trial = await startTrial("no_indexes", isLong ? 2000 : 300, as("clerk"), as("root"));
  await trial.store();
  await overlap(trial, [undefined, undefined]);

  expect((await trial.records.indexes()).map(({ name }) => name)).toEqual(["_id_"]);
  await trial.expectNothingLost();
});

/** Runs both flows once on each clock, all at once, and checks that no two runs asked about one record. */
async function overlap(trial: Trial, clocks: (Clock | undefined)[]) {
  const { campaign, dice, ministry } = trial;
  ministry.misbehave = () => ({ delayMs: isLong ? 10 : 50 });
  const starting = clocks.flatMap((clock) =>
    FLOWS.map((flow) => trial.start(flow, { ...ALL, batch_size: dice.between(50, 1000) }, { clock })),
  );
  for (const job of await Promise.all(starting)) {
    const { ok, logs } = await job.done;
    expect(ok, logs).toBe(true);
  }
  const allowed = new Map<string, number>();
  const add = (value: string, calls: number) => {
    const key = value.normalize("NFKC").toUpperCase().replace(/[\s-]/g, "");
    allowed.set(key, (allowed.get(key) ?? 0) + calls);
  };
  for (const { data } of campaign.records) add(data.invNum ?? data.card_no, 1);
  for (const { form } of ministry.calls) add(form.invNum ?? form.cardNo, -1);
  expect(
    [...allowed].filter(([, left]) => left < 0),
    "asked about more often than they have records",
  ).toEqual([]);
}

async function asAdmin(uri: string, command) {
  const client = new MongoClient(uri);
  await client
    .db("admin")
    .command(command)
    .finally(() => client.close());
}
