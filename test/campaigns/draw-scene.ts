// A scene with a saved campaign, named tea, and a folder for its files.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { scene } from "../support/scene.ts";

export async function teaScene(rules = {}) {
  const root = mkdtempSync(join(tmpdir(), "fantail-test-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const stage = await scene({ resources: { "f/fantail/file_root": { path: root } } });
  await stage.run("save_campaign", { name: "tea", items: ["茶"], amount_per_entry: 100, ...rules });
  return {
    ...stage,
    root,
    text: (path) => readFileSync(join(root, path), "utf8"),
    /** Shopper number `person` registers an invoice for this much tea. */
    buy(person, amount, { description = "烏龍茶", invoice = {}, typed = {} } = {}) {
      const items = [{ description, quantity: "1", unitPrice: String(amount), amount }];
      const contact = { name: "王小明", phone: `0912345${String(person).padStart(3, "0")}` };
      return stage.campaign.submit("", stage.campaign.issued({ items, ...invoice }), {
        campaign: "tea",
        ...contact,
        ...typed,
      });
    },
  };
}
