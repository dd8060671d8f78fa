import { expect, test } from "vitest";
import { DAY, MINUTE, scene, times } from "../support/scene.ts";
import { enter, startReceiver } from "./support.ts";

const WAIT = ["fantail.callback.due_at"];

test("each change is posted once, signed and in order, also one that comes during the post", async () => {
  const receiver = await startReceiver();
  const { campaign, run, records } = await scene({ resources: receiver.resources });
  const [entered, plain] = [enter(campaign, "ann", 250), campaign.submit("", campaign.unissued())];
  campaign.trouble(campaign.submit("", campaign.issued()), { code: 950 });
  const carrier = campaign.carrier("bound");
  await run("save_campaign", { name: "tea", amount_per_entry: 100 });
  await run("verify_invoices");
  await run("validate_carriers");
  await run("save_campaign", { name: "tea", min_amount: 300 });
  expect((await run("send_callbacks", { dry_run: true })).totals).toEqual({ events: 4 });
  expect(receiver.attempts).toEqual([]);

  receiver.answer = async ({ data }) => {
    if (data.sequence === 2) await run("review_records", { action: "reject", ids: [data.id] });
    return 200;
  };
  await run("send_callbacks", { request_timeout: 120 });
  await run("send_callbacks");
  const about = ({ _id }) => receiver.events.filter(({ data }) => data.id === String(_id));
  const who = { id: String(entered._id), user_id: "ann", campaign: "tea" };
  expect(about(entered).map(({ data }) => data)).toEqual([
    { ...who, status: "approved", reason: null, message: "", entries: 2, sequence: 1 },
    {
      ...who,
      status: "rejected",
      reason: "below_minimum",
      message: "單張發票消費金額須滿 300 元。",
      entries: 0,
      sequence: 2,
    },
    { ...who, status: "rejected", reason: "rejected_by_hand", message: expect.any(String), entries: 0, sequence: 3 },
  ]);
  expect(about(plain)).toMatchObject([
    { type: "invoice.status_changed", data: { reason: "not_issued", entries: null } },
  ]);
  expect(about(carrier)).toMatchObject([{ type: "carrier.status_changed", data: { status: "bound" } }]);
  expect(new Set(receiver.attempts.map(({ id }) => id)).size).toBe(5);
  expect(receiver.attempts.map(({ url }) => url)).toEqual(times(5, () => "/events/?token=hush-hush"));
  expect(JSON.stringify(receiver.events)).not.toMatch(/Shopper|example\.com|0900/);
  expect(await records.countDocuments({ [WAIT[0]]: { $exists: true } })).toBe(0);
});

test("a server that is down fails the run and loses nothing, and one refused event waits longer each time", async () => {
  const receiver = await startReceiver();
  const { campaign, run, attempt, read, passTime } = await scene({ resources: receiver.resources });
  const [stuck] = times(30, () => campaign.submit("", campaign.issued()));
  await run("verify_invoices");

  receiver.answer = (_, response) => void response.writeHead(302, { location: "/elsewhere" }).end();
  const down = await attempt("send_callbacks", { concurrency: 2 });
  expect(down.error.message).toMatch(/HTTP 302.*not followed/);
  expect(JSON.stringify(down)).not.toMatch(/hush|whsec/);
  expect(receiver.attempts.length).toBeLessThan(15);

  receiver.answer = ({ data }) => (data.id === String(stuck._id) ? 500 : 200);
  const waits = [];
  for (const round of [0, 1]) {
    if (round > 0) campaign.submit("", campaign.issued());
    if (round > 0) await run("verify_invoices");
    await passTime(DAY, WAIT);
    expect((await run("send_callbacks")).waiting).toMatchObject([{ reason: "http_error", count: 1 }]);
    waits.push(Math.round(((await read(stuck)).fantail.callback.due_at - Date.now()) / (5 * MINUTE)) * 5);
  }
  expect(waits).toEqual([15, 30]);
  receiver.answer = () => 200;
  await passTime(DAY, WAIT);
  await run("send_callbacks");
  expect(receiver.events).toHaveLength(31);
  expect(new Set(receiver.attempts.map(({ id }) => id)).size).toBe(31);
});

test("without the resource nothing is posted, and a secret that no library could verify is refused", async () => {
  expect((await (await scene()).run("send_callbacks")).summary).toMatch(/no resource f\/fantail\/callback/);
  const callback = { url: "http://127.0.0.1/", secret: "open sesame" };
  const { error } = await (await scene({ resources: { "f/fantail/callback": callback } })).attempt("send_callbacks");
  expect(error).toMatchObject({
    name: "SetupError",
    message: expect.stringMatching(/callback.secret: must be whsec_/),
  });
});
