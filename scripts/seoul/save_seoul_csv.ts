import type * as z from "zod";
import { messageOf } from "../lib/platform/errors.ts";
import { count, flag } from "../lib/platform/fields.ts";
import { type FileRoot, fileRoot } from "../lib/platform/file_root.resource.ts";
import { defineForm, runScript } from "../lib/platform/form.ts";
import { fileUnder, pathField } from "../lib/platform/paths.ts";
import { checkReplaceable } from "../lib/platform/publish.ts";
import { counted, type Report, report } from "../lib/platform/report.ts";
import { alerting } from "../lib/platform/run_alerts.ts";
import { log } from "../lib/platform/secrets.ts";
import { fillPath } from "../lib/platform/time.ts";
import { runTime } from "../lib/platform/time_defaults.ts";
import { verbatimOrPlain } from "../lib/platform/verbatim.ts";
import { wake } from "../lib/sensor/wake.ts";
import {
  datasetOf,
  refuseFalseHistory,
  sentDatasetInputs,
  seoulTime,
  titleOf,
  usualPath,
} from "../lib/sources/seoul/dataset.ts";
import { saveCsv } from "../lib/sources/seoul/download.ts";
import { pagesOf } from "../lib/sources/seoul/pages.ts";
import { type SeoulOpenData, seoulOpenData } from "../lib/sources/seoul/seoul_open_data.resource.ts";

const PATH =
  "The file to write, under the root. Empty means SERVICE/{yyyymmdd}/SERVICE.csv, or the like for an hour or a month";

export const form = defineForm({
  summary: "Step: save a Seoul data set as CSV",
  description:
    "Fetches every page into one file, which appears whole or not at all, and wakes the sensors that wait for it.",
  input: {
    seoul_open_data: seoulOpenData,
    file_root: fileRoot,
    ...sentDatasetInputs,
    path: verbatimOrPlain(pathField(PATH).optional().describe(PATH)),
    overwrite: flag("Replace the file if it exists"),
    concurrency: count("Pages fetched at once", 32).default(8),
  },
});

interface Saved {
  service: string;
  date: string;
  path: string;
  rows: number;
  columns: string[];
  woken: number;
}

export async function main(
  seoul_open_data: SeoulOpenData,
  file_root: FileRoot,
  service: string,
  date?: string,
  filters?: string,
  offset?: string,
  path?: string,
  overwrite: boolean = false,
  concurrency: number = 8,
): Promise<Saved & Report> {
  const args = {
    seoul_open_data,
    file_root,
    service,
    date,
    filters: String(filters ?? ""),
    offset,
    path,
    overwrite,
    concurrency,
  };
  return runScript(form, args, (input) => alerting(input.service, () => save(input)));
}

async function save(input: z.output<typeof form.input>): Promise<Saved & Report> {
  const time = await runTime(seoulTime(input, input));
  const dataset = datasetOf(input, time);
  const template = input.path ?? usualPath(dataset);
  const target = { ...fileUnder(input.file_root, fillPath(template, time)), overwrite: input.overwrite };
  refuseFalseHistory(dataset, time, template, Date.now());
  checkReplaceable(target.place, target.path, target.overwrite);

  const { rows, columns } = await saveCsv(pagesOf(input.seoul_open_data, dataset, input.concurrency), target);
  const woken = rows === 0 ? [] : await wake(target.path).catch(wokeNone);
  const summary =
    rows === 0
      ? `${titleOf(dataset)} has no rows, so ${target.path} is empty. A later run will replace it.`
      : `Saved ${counted(rows, "row")} of ${titleOf(dataset)} as ${target.path}.`;
  const saved = { service: dataset.service, date: dataset.date, path: target.path, rows };
  return report(summary, { ...saved, columns, woken: woken.length }, [{ title: "The download", rows: [saved] }]);
}

/** The file is saved, and its sensors will find it at their next poke. */
function wokeNone(error: unknown): string[] {
  log(`No sensor was woken: ${messageOf(error)}`);
  return [];
}
