import { InputError } from "../platform/errors.ts";
import type { FileRoot } from "../platform/file_root.resource.ts";
import { fileUnder } from "../platform/paths.ts";
import { checkReplaceable, publish } from "../platform/publish.ts";
import { counted, type Report } from "../platform/report.ts";
import type { Store } from "../records/store.ts";
import { type CampaignFigures, figuresOf } from "./report_figures.ts";
import { documentOf, pageOf } from "./report_page.ts";
import { campaignWithRecords } from "./store.ts";

export type CampaignReport = CampaignFigures & Report & { path?: string };

interface Request {
  campaign: string;
  path?: string;
  overwrite: boolean;
  file_root?: FileRoot;
}

export async function campaignReport(store: Store, callsPerSecond: number, request: Request): Promise<CampaignReport> {
  const file = fileFor(request);
  const figures = await figuresOf(store, await campaignWithRecords(store, request.campaign), callsPerSecond);
  if (file) await publish(file.place, file.path, request.overwrite, [documentOf(figures)]);
  const { campaign, invoices, by_status, entries, people } = figures;
  const summary =
    `${campaign}: ${by_status.approved.toLocaleString("en-US")} of ${counted(invoices, "invoice")} approved, ` +
    `giving ${counted(people, "person", "people")} ${counted(entries, "entry", "entries")}.${file ? ` The page is in ${file.path}.` : ""}`;
  return { summary, ...figures, path: file?.path, wm_renderer: "html", html: pageOf(figures) };
}

function fileFor({ path, file_root, overwrite }: Request): ReturnType<typeof fileUnder> | undefined {
  if (!path) return undefined;
  if (!file_root) throw new InputError("file_root", "is required with a path");
  if (!/\.html?$/i.test(path)) throw new InputError("path", `${path} must end in .html`);
  const file = fileUnder(file_root, path);
  checkReplaceable(file.place, file.path, overwrite);
  return file;
}
