import { expect, test } from "vitest";
import { daysAgo } from "../../cli/demo/campaign.ts";
import { startChat } from "../support/chat.ts";
import { run } from "../support/engine.ts";
import { example, examples } from "../support/manual.ts";
import { scene } from "../support/scene.ts";

test("the commands of the pages on carriers and settings work, in their order", async () => {
  const { campaign, ministry, settings, account, save, records } = await scene();
  const { alert_url, texts } = await startChat();
  const shown = example("docs/settings.md", '"f/fantail/settings"').replace(/https:[^"]+/, alert_url);
  const resources = { ...JSON.parse(shown), "f/fantail/invoice_store": settings, "f/fantail/tw_einvoice": account };
  campaign.carrier("", {}, [campaign.unissued({ day: daysAgo(3) })]);
  ministry.api.addDraw({ term: "11204", special: "87654321", grand: "76543210", first: ["55551777"] });
  await save();
  const commands = ["docs/carriers.md", "docs/settings.md"]
    .flatMap(examples)
    .flatMap(({ code }) => [...code.matchAll(/^npx fantail run (\w+)(?: --args '(.*)')?/gm)]);
  expect(commands).toHaveLength(5);
  for (const [, name, args = "{}"] of commands) {
    expect((await run(name, JSON.parse(args), resources)).error, name).toBeUndefined();
  }
  expect([await records.countDocuments({ tag: "invoice_carrier" }), texts.length]).toEqual([1, 1]);
});
