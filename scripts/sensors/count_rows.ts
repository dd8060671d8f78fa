import { type FileRoot, fileRoot } from "../lib/platform/file_root.resource.ts";
import { defineForm, runScript } from "../lib/platform/form.ts";
import { namesBelow, pathField } from "../lib/platform/paths.ts";
import { counted, type Report, report } from "../lib/platform/report.ts";
import { asFineAs, fillPath, timeInputs } from "../lib/platform/time.ts";
import { runTime } from "../lib/platform/time_defaults.ts";
import { countFiles } from "../lib/sources/files/count.ts";
import { csvInputs } from "../lib/sources/files/csv/inputs.ts";
import { ignoreInput } from "../lib/sources/files/inputs.ts";

export const form = defineForm({
  summary: "Count a CSV file's rows",
  description: "Streams files of any size, and gives their lines as wc -l counts them and their data rows.",
  input: {
    file_root: fileRoot,
    path: pathField("A file, folder or glob under the root, such as sales/{yyyymmdd}/*.csv"),
    ...csvInputs,
    ignore: ignoreInput,
    ...timeInputs,
  },
});

interface Counted {
  path: string;
  lines: number;
  rows: number;
}

const MOST_DRAWN = 100;

export async function main(
  file_root: FileRoot,
  path: string,
  encoding: string = "utf-8",
  separator?: string,
  skip_rows?: number,
  skip_footer?: number,
  ignore: string[] = ["@usual"],
  date?: string,
  timezone?: string,
  offset?: string,
): Promise<Counted & { date: string; files: Counted[] } & Report> {
  // A tab that is typed as itself would be read as an empty field.
  const args = { file_root, path, encoding, separator: separator === "\t" ? "tab" : separator, skip_rows, skip_footer };
  return runScript(form, { ...args, ignore, date, timezone, offset }, async (input) => {
    const time = await runTime(input);
    const filled = fillPath(input.path, time);
    const counts = await countFiles({ ...input, path: filled });

    const sum = (what: "lines" | "rows" | "titles"): number => counts.reduce((all, file) => all + file[what], 0);
    const whole = {
      path: namesBelow(input.file_root, filled).join("/") || ".",
      lines: sum("lines"),
      rows: sum("rows"),
    };
    const files = counts.map(({ path, lines, rows }) => ({ path, lines, rows }));
    const spread = files.length > 1 ? ` in ${counted(files.length, "file")}` : "";
    const titles = sum("titles") > 0 ? `, not counting ${counted(sum("titles"), "title row")} above the header` : "";
    return report(
      `${whole.path} has ${counted(whole.lines, "line")} and ${counted(whole.rows, "data row")}${spread}${titles}.`,
      { ...whole, date: asFineAs(input.path, time).date, files },
      [{ title: "The files", rows: spread ? files.slice(0, MOST_DRAWN) : [], chart: "rows" }],
    );
  });
}
