import { connectionField, readConnection } from "../lib/platform/connection.ts";
import { flag } from "../lib/platform/fields.ts";
import { fileRoot } from "../lib/platform/file_root.resource.ts";
import { defineForm, runScript } from "../lib/platform/form.ts";
import { pathField } from "../lib/platform/paths.ts";
import { counted, type Report, report } from "../lib/platform/report.ts";
import { alerting } from "../lib/platform/run_alerts.ts";
import { flowField } from "../lib/platform/runs.ts";
import { jsonObject, verbatim } from "../lib/platform/verbatim.ts";
import { onDisk } from "../lib/sources/files/disk.ts";
import { completeInputs } from "../lib/sources/files/inputs.ts";
import { type Polled, pollNewFiles } from "../lib/sources/files/new_files.ts";
import { openBucket } from "../lib/sources/s3/bucket.ts";

const BUCKET = "A resource of type s3. Empty means the file_root folder";

export const form = defineForm({
  summary: "Step: poll a folder for new files",
  description: "One poll of on_new_files. It notes how earlier runs ended, and starts those that are due.",
  input: {
    path: verbatim(pathField("A folder or glob, such as inbox/*.csv, under the root or in the bucket")),
    flow: verbatim(flowField("The flow to start for each file, which it is given as path")),
    args: verbatim(jsonObject("The flow's other inputs")),
    connection: verbatim(connectionField(BUCKET).optional().describe(BUCKET)),
    include_existing: flag("On the first run, also start the flow for the files that are there already"),
    stable_for: completeInputs.stable_for,
    marker: verbatim(completeInputs.marker),
    ignore: verbatim(completeInputs.ignore),
  },
});

const MOST_DRAWN = 100;

export async function main(
  path: string,
  flow: string,
  args?: string,
  connection?: string,
  include_existing: boolean = false,
  stable_for: number = 2,
  marker?: string,
  ignore?: string,
): Promise<Polled & Report> {
  return runScript(
    form,
    { path, flow, args, connection, include_existing, stable_for, marker, ignore },
    async (input) => {
      const polled = await alerting(`${input.path} and ${input.flow}`, async () => {
        const storage = input.connection
          ? await openBucket(input.connection)
          : onDisk(await readConnection("f/fantail/file_root", fileRoot));
        return pollNewFiles(storage, input);
      });
      const { noted, started, running, waiting, failed, problems } = polled;
      const first = noted > 0 ? `This first run noted ${counted(noted, "file")} as there already. ` : "";
      const summary = `${first}Started ${counted(started.length, "run")} of ${input.flow}: ${running} running, ${waiting} waiting, ${failed.length} failed.`;
      return report(summary, polled, [
        { title: "Failed", rows: failed.slice(0, MOST_DRAWN).map((file) => ({ path: file })) },
        { title: "Passed over", rows: problems.slice(0, MOST_DRAWN).map((problem) => ({ problem })) },
        { title: "Started", rows: started.slice(0, MOST_DRAWN) },
      ]);
    },
  );
}
