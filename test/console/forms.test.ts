// What a developer sees in Windmill's own pages.
import { expect, inject, test } from "vitest";
import { daysAgo } from "../../cli/demo/campaign.ts";
import { onWindmill, run, start } from "../support/engine.ts";
import { call } from "../support/engine-windmill.ts";
import { repoWith } from "../support/repo.ts";
import { HOUR, scene, times } from "../support/scene.ts";
import { browserFor, keepPicture } from "./support.ts";

const LONG = { timeout: 600_000 };

test("the set-up check names the secrets that are stored in clear", async () => {
  const { settings, account } = await scene();
  const { result } = await run(
    "check_setup",
    {},
    {
      "f/fantail/invoice_store": { ...settings, secret_key: "$var:f/fantail/key" },
      "f/fantail/tw_einvoice": { ...account, api_key: "$var:f/fantail/key" },
      "f/fantail/key": "a-made-up-key",
    },
  );
  expect(result.secrets_in_clear).toEqual(["invoice_store.uri", "tw_einvoice.app_id"]);
});

test("a submission from the form is answered with a sentence, in Taipei's time", async () => {
  const stage = await scene();
  const { number, day, random } = stage.campaign.unissued({ day: daysAgo(0) });
  const answer = await stage.run("submit_invoice", { inv_num: number, inv_date: day, random_number: random });
  const time = new Date(Date.parse(answer.check_after) + 8 * HOUR).toISOString().slice(0, 16).replace("T", " ");
  expect(answer.wm_renderer).toBe("html");
  expect(answer.html).toContain(`pending. The seller may not have uploaded it yet. It is checked from ${time}, Taipei`);
});

test.runIf(onWindmill)("forms and runs say what to do and what goes on", LONG, async (context) => {
  const admin = inject("workspace");
  const page = await browserFor(context, admin);
  async function see(name, address, text) {
    if (address) await page.goto(`${admin.url}/${address}${address.includes("?") ? "&" : "?"}workspace=${admin.id}`);
    try {
      await page.getByText(text).filter({ visible: true }).first().waitFor();
    } finally {
      await keepPicture(page, name);
    }
  }
  const latestRun = async (flow) =>
    (await call("GET", `jobs/list?script_path_exact=f/fantail/${flow}&per_page=1`))[0].id;

  await see("resource", "resources?connect_app=invoice_store", "Save it at the path f/fantail/invoice_store");
  await see("resource", "", "Set its switch to Secret.");

  const folder = { "f/fantail/file_root": { path: repoWith().path } };
  const sensor = await start("wait_for_file", { path: "sales.csv", poke_interval: 3600, timeout: 7200 }, folder);
  await page.goto(`${admin.url}/run/${await latestRun("wait_for_file")}?workspace=${admin.id}`);
  await page.getByText("User States").click();
  await see("sensor", "", /^\s*deadline\s*$/);
  await sensor.kill();

  const stage = await scene({ account: { requests_per_second: 2 } });
  times(200, () => stage.campaign.submit("", stage.campaign.issued()));
  const checking = await stage.start("verify_invoices");
  await see("progress", `run/${await latestRun("verify_invoices")}`, /^\s*(3[5-9]|[45]\d|6[0-5])%/);
  await checking.kill();
});
