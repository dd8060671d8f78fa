// Only a real Windmill has a run history, tokens and a queue that outlasts a run.
import { createConnection, createServer } from "node:net";
import { expect, inject, onTestFinished, test } from "vitest";
import { typed } from "../intake/support.ts";
import { onWindmill } from "../support/engine.ts";
import { call, routeUrl } from "../support/engine-windmill.ts";
import { scene, until } from "../support/scene.ts";
import { api } from "../support/windmill.ts";

const AMY = { name: "林美麗", phone: "0912345678", email: "amy.lin@example.com", user_id: "M-77001" };
const RANDOM = "Z9Q7";
const CARRIER = { card_no: "/ABC+123", verification_code: "s3cretCode", ...AMY };
const PERSONAL = new RegExp([...Object.values(AMY), RANDOM, "s3cretCode"].join("|"));

async function jobsThatHoldDetails() {
  const jobs = [...(await call("GET", "jobs/completed/list?per_page=1000")), ...(await call("GET", "jobs/queue/list"))];
  const whole = await Promise.all(jobs.map(({ id }) => call("GET", `jobs_u/get/${id}`)));
  return whole.filter((job) => PERSONAL.test(JSON.stringify(job))).map((job) => job.script_path);
}

const idle = () => until(async () => (await call("GET", "jobs/queue/list?scheduled_for_before_now=true")).length === 0);

/** A user who is no admin, and may only read fantail's folder. */
async function siteOwner() {
  const email = "site@example.com";
  await call("POST", "workspaces/add_user", { email, is_admin: false, operator: false });
  const { username } = (await call("GET", "users/list")).find((user) => user.email === email);
  await call("POST", "acls/add/folder/fantail", { owner: `u/${username}`, write: false });
  const expiration = new Date(Date.now() + 3_600_000);
  const token = await call("POST", "/users/tokens/impersonate", { impersonate_email: email, expiration });
  return { ...inject("workspace"), token };
}

test.skipIf(!onWindmill)(
  "the narrowest token of a user who is no admin works, and its calls leave nothing to wipe",
  async () => {
    const { campaign, ministry, records, run } = await scene();
    await run("wipe_carrier_requests");
    const owner = await siteOwner();
    const tokenFor = async (...scopes) => ({
      ...owner,
      token: await api(owner, "POST", "/users/tokens/create", { scopes }),
    });
    ministry.api.addCarrier({ barcode: CARRIER.card_no, code: CARRIER.verification_code });
    const invoice = () => typed(campaign.issued({ random: RANDOM }), AMY);
    const bodies = {
      submit_invoice: invoice,
      submit_invoices: () => ({ invoices: [invoice()] }),
      bind_carrier: () => CARRIER,
    };
    for (const [flow, body] of Object.entries(bodies)) {
      for (const route of [flow, `${flow}_async`]) {
        const site = await tokenFor(`http_triggers:read:f/fantail/${route}`);
        await api(site, "POST", `/r/${await routeUrl(`fantail/${route}`)}`, body());
        await expect(api(site, "POST", `/r/${await routeUrl("fantail/record_status")}`, {})).rejects.toThrow(/40[13]/);
        await expect(api(site, "GET", "resources/get_value/f/fantail/invoice_store")).rejects.toThrow(/40[13]/);
      }
      const site = await tokenFor(`jobs:run:flows:f/fantail/${flow}`);
      await api(site, "POST", `jobs/run_wait_result/f/f/fantail/${flow}`, body());
      await expect(api(site, "POST", `jobs/run_wait_result/f/f/fantail/${flow}`, AMY)).rejects.toThrow(/400/);
      await expect(api(site, "POST", "jobs/run/f/f/fantail/erase_person", AMY)).rejects.toThrow(/40[13]/);
    }
    const support = await tokenFor("jobs:run:flows:f/fantail/find_records");
    await idle();
    const found = await api(support, "POST", "jobs/run_wait_result/f/f/fantail/find_records", { phone: AMY.phone });
    expect([found.total, await records.countDocuments()]).toEqual([7, 7]);
    expect(await jobsThatHoldDetails()).toEqual([]);
    expect(await call("GET", "jobs/completed/list?success=false&script_path_start=f/fantail/submit_invoices")).toEqual(
      [],
    );
  },
);

test.skipIf(!onWindmill)("the wipe takes runs from forms, cancelled and failed ones, and no answered one", async () => {
  const { campaign, post, run, attempt } = await scene();
  const fields = typed(campaign.issued({ random: RANDOM }), AMY);
  const { id } = (await post("submit_invoice", fields)).body;
  const queued = await call("POST", "jobs/run/f/f/fantail/bind_carrier?scheduled_in_secs=600", CARRIER);
  await call("POST", `jobs_u/queue/cancel/${queued}`, { reason: "the caller hung up" });
  await run("find_records", { phone: AMY.phone });
  await run("review_records", { action: "reject", ids: [id], note: AMY.name });
  await attempt("erase_person", AMY);
  await run("erase_person", { email: AMY.email });
  expect((await jobsThatHoldDetails()).length).toBeGreaterThan(8);
  await post("submit_invoice", { ...fields, name: "$var:f/nothing/here" });
  await run("submit_invoices", { invoices: [fields] });
  await run("wipe_carrier_requests");
  expect(await jobsThatHoldDetails()).toEqual([]);
  expect(await call("GET", `jobs/completed/list?has_null_parent=true&args=${JSON.stringify({ id })}`)).toHaveLength(1);
  expect((await run("wipe_carrier_requests")).wiped).toBe(0);
});

test.skipIf(!onWindmill)("what was acknowledged while MongoDB was away is stored when it is back", async () => {
  const { campaign, post, records, settings } = await scene();
  const real = new URL(settings.uri);
  let isAway = true;
  const gate = createServer((socket) => {
    socket.on("error", () => {});
    if (isAway) return socket.destroy();
    socket.pipe(createConnection(Number(real.port), real.hostname).on("error", () => {})).pipe(socket);
  });
  await new Promise((resolve) => gate.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void gate.close());
  settings.uri = `mongodb://127.0.0.1:${gate.address().port}/?directConnection=true&serverSelectionTimeoutMS=500`;
  const fields = typed(campaign.issued({ random: RANDOM }), AMY);
  expect((await post("submit_invoice", fields, { route: "fantail/submit_invoice_async" })).status).toBe(201);
  const retries = "jobs/completed/list?script_path_exact=f/fantail/webhooks/store_held_request&success=false";
  const before = (await call("GET", retries)).length;
  await until(async () => (await call("GET", retries)).length > before);
  expect(await jobsThatHoldDetails()).toEqual([]);
  isAway = false;
  await until(() => records.findOne({ "data.phone": AMY.phone }));
});
