import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Webhook } from "standardwebhooks";
import { expect, onTestFinished, test } from "vitest";
import { signedHeaders } from "../../scripts/lib/callbacks/signature.ts";
import { example, examples } from "../support/manual.ts";
import { scene } from "../support/scene.ts";
import { bought, enter, standings, startReceiver } from "./support.ts";

test("the manual's campaign runs from its first rule to its purge", async () => {
  const [receiver, path] = [await startReceiver(), await mkdtemp(join(tmpdir(), "fantail-campaign-"))];
  onTestFinished(() => rm(path, { recursive: true }));
  const stage = await scene({ resources: { ...receiver.resources, "f/fantail/file_root": { path } } });
  const { campaign, run, attempt, records, db } = stage;
  const { day } = campaign.issued({ ...bought(350), number: "AB12345678", random: "0123" });
  const made = [
    enter(campaign, "ann", 800),
    enter(campaign, "ann", 500),
    enter(campaign, "bo", 300, bought(300, "綠TEA 600ml")),
    enter(campaign, "cy", 150),
  ];
  const outsider = campaign.submit("", campaign.issued());
  const withDetails = () => records.find({ "data.campaign": "tea", "data.name": { $exists: true } }).toArray();

  const commands = examples("docs/campaigns.md").flatMap(({ code }) => [
    ...code.matchAll(/^npx fantail run (\w+) --resources resources.json(?: --args '([^']*)')?$/gm),
  ]);
  expect(commands).toHaveLength(12);
  const results = {};
  for (const [, name, text = "{}"] of commands) {
    const args = JSON.parse(text.replace("INVOICE_DATE", day));
    if (name === "draw_winners") {
      expect((await attempt("purge_campaign", { campaign: "tea" })).error.message).toMatch(/closed but not drawn/);
    }
    if (name === "purge_campaign" && !args.winners) {
      const preview = await run(name, { ...args, dry_run: true });
      expect(await withDetails()).toHaveLength(5);
      expect(await run(name, args)).toMatchObject({ invoices: preview.invoices, winners_kept: 1 });
      const { winners } = results.draw_winners;
      const winner = winners[0].name.startsWith("王") ? ["U1001"] : ["ann", "ann"];
      expect((await withDetails()).map(({ data }) => data.userId)).toEqual(winner);
    } else results[name] = await run(name, args);
    if (args.dry_run) expect(await run(name, { ...args, dry_run: false })).toMatchObject({ version: 2, changed: 1 });
    // The shopper who came in by the new rule is rejected by hand, which leaves two people in the draw.
    if (args.dry_run) await run("review_records", { action: "reject", ids: [String(made[2]._id)] });
  }

  const submitted = results.submit_invoice.result ?? results.submit_invoice;
  expect(submitted).toMatchObject({ status: "approved", entries: 3 });
  expect(receiver.events).toHaveLength(6);
  expect(results.save_campaign.changes).toMatchObject([{ from: "rejected no_matching_items", entries: 3 }]);
  expect(results.close_entries).toMatchObject({ tickets: 13, people: 2, not_rechecked: 0 });

  const everything = await Promise.all((await db.collections()).map((each) => each.find().toArray()));
  expect(JSON.stringify(everything)).not.toMatch(/王小明|0912345678|U1001|"ann"|Shopper [0-3]|shopper[0-3]@/);
  expect((await stage.read(outsider)).data.name).toBe("Shopper 4");
  expect((await standings(stage, made)).slice(0, 2)).toEqual(["approved 8", "approved 2"]);
  expect(await run("campaign_report", { campaign: "tea" })).toMatchObject({ entries: 13, people: 2 });
  expect((await attempt("save_campaign", { name: "tea" })).error.message).toMatch(/was purged/);
});

test("the manual's receiver takes the manual's event, and no forged or late one", () => {
  const source = example("docs/callbacks.md", "function receive").replace(/^import.*|export /gm, "");
  const receive = new Function("Webhook", `${source}; return receive`)(Webhook);
  const [secret, latest] = [`whsec_${btoa("thirty-two bytes for this example")}`, new Map()];
  const first = example("docs/callbacks.md", "invoice.status_changed");
  const second = first.replace('"sequence": 1', '"sequence": 2');
  const headers = (body) => signedHeaders(secret, "msg_1", body, new Date());
  for (const body of [first, second, first]) receive(body, headers(body), secret, latest);
  expect([...latest.values()]).toMatchObject([{ sequence: 2 }]);
  expect(() => receive(second, headers(first), secret, latest)).toThrow(/signature/);
});
