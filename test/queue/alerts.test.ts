import { expect, test } from "vitest";
import { startChat } from "../support/chat.ts";
import { run } from "../support/engine.ts";
import { scene } from "../support/scene.ts";

test("a queue that fails tells someone once, keeps its error, and says once that it works again", async () => {
  const { campaign, ministry, settings, account, save } = await scene({ account: { app_id: "a suspended id" } });
  const chat = await startChat();
  const resources = { ...chat.resources, "f/fantail/invoice_store": settings, "f/fantail/tw_einvoice": account };
  const verify = () => run("verify_invoices", {}, resources);
  campaign.submit("approved", campaign.issued());
  await save();

  for (const { error } of [await verify(), await verify()]) {
    expect(error).toMatchObject({ name: "SetupError", message: expect.stringContaining("code 998") });
  }
  account.app_id = ministry.api.appId;
  expect([(await verify()).ok, (await verify()).ok]).toEqual([true, true]);

  settings.collection = "Misspelt";
  await run("validate_carriers", {}, resources);
  chat.status = 410;
  expect((await run("recheck_approved", {}, resources)).error.message).toContain('no collection "Misspelt"');
  expect(chat.texts).toEqual([
    expect.stringMatching(/^f\/fantail\/verify_invoices failed: The ministry refused the app id .* http\S+\/run\/\S+$/),
    expect.stringMatching(/^f\/fantail\/verify_invoices works again\. http/),
    expect.stringMatching(/^f\/fantail\/validate_carriers failed: .* no collection "Misspelt"/),
  ]);
});
