import { statSync } from "node:fs";
import { open } from "node:fs/promises";
import * as z from "zod";
import { InputError } from "../lib/platform/errors.ts";
import { type FileRoot, fileRoot } from "../lib/platform/file_root.resource.ts";
import { defineForm, runScript } from "../lib/platform/form.ts";
import { ifPresent, namesBelow, openRoot, pathField, placeOf, withDay } from "../lib/platform/paths.ts";
import { progress } from "../lib/platform/progress.ts";
import { counted, type Report, report } from "../lib/platform/report.ts";
import { runDay } from "../lib/platform/windmill.ts";
import { countCsv } from "../lib/sources/files/csv/count.ts";
import { csvBytes } from "../lib/sources/files/csv/read.ts";

export const form = defineForm({
  summary: "Count a CSV file's rows",
  description: "Streams a file of any size, and gives its lines as wc -l counts them and its data rows.",
  input: {
    file_root: fileRoot,
    path: pathField("The file, under the root, such as bikeList/{yyyymmdd}/bikeList.csv"),
    encoding: z
      .string()
      .overwrite((name) =>
        name
          .trim()
          .toLowerCase()
          .replace(/^utf[-_]?16[-_]?/, "utf-16"),
      )
      .regex(
        /^(auto|utf[-_]?8([-_]sig)?|utf-16(le|be)?|(cp|ms|windows-)949|euc[-_]?kr|uhc|ascii|latin-?1)$/,
        "must be utf-8, cp949, euc-kr or utf-16",
      )
      .default("utf-8")
      .describe("utf-8, cp949 and euc-kr count alike, so change this only for utf-16 without a byte order mark"),
  },
});

interface Counted {
  path: string;
  lines: number;
  rows: number;
}

export async function main(file_root: FileRoot, path: string, encoding: string = "utf-8"): Promise<Counted & Report> {
  return runScript(form, { file_root, path, encoding }, async (input) => {
    const names = namesBelow(
      input.file_root,
      input.path.includes("{") ? withDay(input.path, await runDay()) : input.path,
    );
    const [place, name] = [placeOf(openRoot(input.file_root), names), names.join("/")];
    const stats = ifPresent(() => statSync(place));
    if (!stats?.isFile()) throw new InputError("path", `${input.path} is ${stats ? "not a file" : "not there"}`);

    const show = progress("MB");
    const file = await open(place);
    const bytes = csvBytes(file, input.encoding, (read) => show(Math.round(read / 1e6), Math.round(stats.size / 1e6)));
    const { lines, rows, preamble, unclosed } = await countCsv(bytes).finally(() => file.close());
    if (unclosed)
      throw new InputError("path", `${name} ends inside a quoted field, so it is cut short or a quote is unclosed`);

    const title = preamble > 0 ? `, not counting ${counted(preamble, "title row")} above the header` : "";
    return report(`${name} has ${counted(lines, "line")} and ${counted(rows, "data row")}${title}.`, {
      path: name,
      lines,
      rows,
    });
  });
}
