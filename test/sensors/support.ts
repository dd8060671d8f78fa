import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { startSeoul } from "../../cli/stand-ins/seoul.ts";
import { addDays, dayIn } from "../../scripts/lib/platform/calendar.ts";

/** A folder that lasts for one test, and the resource that makes it the root. */
export function scratchRoot(files: Record<string, string | Uint8Array> = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "fantail-root-")));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const put = (path: string, content: string | Uint8Array = "id\n1\n") => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  };
  for (const [path, content] of Object.entries(files)) put(path, content);
  return { root, put, resources: { "f/fantail/file_root": { path: root } } };
}

export async function scratchSeoul() {
  const seoul = await startSeoul();
  onTestFinished(() => seoul.stop());
  const files = scratchRoot();
  return { ...files, seoul, resources: { ...files.resources, "f/fantail/seoul_open_data": seoul.resource } };
}

export const seoulDay = (daysFromToday = 0) => addDays(dayIn("Seoul", Date.now()), daysFromToday);

export const pokeLines = (logs: string) => logs.match(/^Poke \d+: .*$/gm) ?? [];

export const PATIENTLY = { timeout: 40_000, interval: 50 };

/** A user's workspace repo, with the folder f/team. */
export const teamRepo = (files: Record<string, string>) =>
  scratchRoot({ "f/team/folder.meta.yaml": "display_name: team\nowners: []\nextra_perms: {}\n", ...files });
