import { campaignName, openCampaignNamed } from "../lib/campaigns/store.ts";
import { flag } from "../lib/platform/fields.ts";
import { type FileRoot, fileRoot } from "../lib/platform/file_root.resource.ts";
import { defineForm, runScript } from "../lib/platform/form.ts";
import { fileUnder, pathField } from "../lib/platform/paths.ts";
import { counted, type Report, report } from "../lib/platform/report.ts";
import { type InvoiceStore, invoiceStore } from "../lib/records/invoice_store.resource.ts";
import { withStore } from "../lib/records/store.ts";
import { columnsInput } from "../lib/verify/intake/import/columns.ts";
import { encodingInput } from "../lib/verify/intake/import/csv.ts";
import { type Imported, importFile } from "../lib/verify/intake/import/import.ts";

export const form = defineForm({
  summary: "Step: import a file of invoices",
  description: "Stores each row of a CSV or xlsx file once, as a pending invoice. It asks the ministry nothing.",
  input: {
    invoice_store: invoiceStore,
    file_root: fileRoot,
    path: pathField("A CSV or xlsx file under file_root, such as imports/week1.xlsx."),
    campaign: campaignName.optional(),
    columns: columnsInput,
    encoding: encodingInput,
    dry_run: flag("Count and list what would be refused, and store nothing."),
  },
});

export async function main(
  invoice_store: InvoiceStore,
  file_root: FileRoot,
  path: string,
  campaign?: string,
  columns?: object,
  encoding: string = "utf-8",
  dry_run: boolean = false,
): Promise<Imported & Report> {
  return runScript(form, { invoice_store, file_root, path, campaign, columns, encoding, dry_run }, async (input) => {
    const { place } = fileUnder(input.file_root, input.path);
    const found = await withStore(input.invoice_store, (store) => importFile(store, place, input, openCampaignNamed));
    const { imported, repeated, refused, refused_rows, ignored_columns, ignored_sheets } = found;
    const summary =
      `${input.dry_run ? "Would import" : "Imported"} ${counted(imported, "invoice")}; ` +
      `${counted(repeated, "repeat")}, ${counted(refused, "refused row")}.`;
    return report(summary, { dry_run: input.dry_run, ...found }, [
      { title: "The first refused rows", rows: refused_rows.map(({ sheet, line, cause }) => ({ sheet, line, cause })) },
      { title: "Columns that were not read", rows: ignored_columns.map((header) => ({ header })) },
      { title: "Sheets without the headers", rows: ignored_sheets.map((sheet) => ({ sheet })) },
    ]);
  });
}
