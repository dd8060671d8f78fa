import { expect, test } from "vitest";
import { throttle } from "../../cli/stand-ins/ministry/server.ts";
import { ministryClients } from "../../scripts/lib/ministry/clients.ts";
import { twEinvoice } from "../../scripts/lib/ministry/tw_einvoice.resource.ts";
import { scene, times } from "../support/scene.ts";

const retryAfter = (value) => ({ status: 429, headers: { "retry-after": value } });

/** `job()` gives a function that makes one call, as a job of its own would. */
async function jobs(requests_per_second) {
  const { ministry, db, account } = await scene({ account: { requests_per_second } });
  const store = { own: (name) => db.collection(`fantail_${name}`), now: () => new Date() };
  const job = (patienceMs = undefined) => {
    const client = ministryClients(store, twEinvoice.parse(account), { request_timeout: 20, patienceMs });
    return (onSend = undefined) => client(onSend).invoiceHeader({ number: "AB12345678", day: "2023-07-05" });
  };
  return { ministry, job, rates: store.own("rates") };
}

test.each([{ code: 429 }, retryAfter("0")])("a run finishes when half of its calls get %j", async (refusal) => {
  const { campaign, ministry, run, expectVerdicts } = await scene();
  times(12, () => campaign.submit("approved", campaign.issued()));
  ministry.misbehave = () => (ministry.calls.length % 2 === 0 ? refusal : undefined);
  await run("verify_invoices");
  await expectVerdicts();
  expect([...ministry.api.queries.values()]).toEqual(times(12, () => 1));
});

test("Retry-After pauses other jobs too, and the call that is sent again counts once", async () => {
  const { ministry, job, rates } = await jobs(1000);
  ministry.misbehave = () => (ministry.calls.length === 1 ? retryAfter("1") : undefined);
  let counted = 0;
  const first = job()(() => counted++);
  await expect.poll(() => rates.countDocuments({ slowed: { $exists: true } })).toBe(1);
  expect(await Promise.all([first, job()()])).toMatchObject([{ invNum: "AB12345678" }, { invNum: "AB12345678" }]);
  const [refused, ...later] = ministry.calls.map(({ at }) => at);
  expect(later.map((at) => at - refused > 990)).toEqual([true, true]);
  expect(counted).toBe(1);
});

test("jobs settle near a limit that is below their rate, and recover by steps once it is lifted", async () => {
  const { ministry, job, rates } = await jobs(200);
  ministry.misbehave = throttle(30);
  const replies = await Promise.all([job(), job()].flatMap((call) => times(30, () => call())));
  expect(replies.filter(({ invNum }) => invNum)).toHaveLength(60);
  expect(ministry.calls.length).toBeLessThan(100);

  ministry.misbehave = () => undefined;
  const gaps = [];
  for (const agoMs of [0, 3000, 6000, 60_000]) {
    await rates.updateOne({}, { $set: { slowed: { at: 0, gap: 100, until: Date.now() - agoMs } } });
    await job()();
    gaps.push((await rates.findOne()).gap);
  }
  expect(gaps.map((gap) => Math.round(Math.log2(100 / gap)))).toEqual([0, 1, 2, 4]);
  expect(gaps.at(-1)).toBeCloseTo(5.1);
});

test("a long pause is kept without holding a worker, and a call that is always refused ends", async () => {
  const { ministry, job, rates } = await jobs(100_000);
  ministry.misbehave = () => retryAfter(new Date(Date.now() + 600_000).toUTCString());
  expect(await job()()).toMatchObject({ reason: "rate_limited" });
  await expect(job()()).rejects.toThrow(/asked for a pause \(429\), which ends within 1[01] minutes/);
  expect(ministry.calls).toHaveLength(1);

  await rates.deleteMany();
  ministry.misbehave = () => ({ code: 429 });
  expect((await job()()).asError()).toMatchObject({ name: "OutageError" });
  expect(ministry.calls).toHaveLength(21);
});

test("a caller with no patience takes a free slot, and otherwise neither waits, books nor sends again", async () => {
  const { ministry, job, rates } = await jobs(0.01);
  ministry.misbehave = () => ({ code: 429 });
  expect(await job(0)()).toMatchObject({ reason: "rate_limited" });
  const { next } = await rates.findOne();
  await expect(job(0)()).rejects.toMatchObject({ name: "OutageError" });
  expect([(await rates.findOne()).next, ministry.calls.length]).toEqual([next, 1]);
});
