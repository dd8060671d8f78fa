import { connectionField } from "../lib/platform/connection.ts";
import { defineForm } from "../lib/platform/form.ts";
import { pathField } from "../lib/platform/paths.ts";
import { verbatim } from "../lib/platform/verbatim.ts";
import { runCheck } from "../lib/sensor/poke.ts";
import type { Poke } from "../lib/sensor/rules.ts";
import { readyInputs } from "../lib/sources/files/inputs.ts";
import { s3Source } from "../lib/sources/s3/source.ts";

export const form = defineForm({
  summary: "Step: look for objects in S3",
  description: "Lists a bucket, and says whether what a path stands for is complete. wait_for_s3 repeats it.",
  input: {
    connection: verbatim(connectionField("The bucket, as a resource of type s3")),
    path: verbatim(pathField("A key, folder or glob in the bucket, such as sales/{yyyymmdd}/*.parquet")),
    stable_for: readyInputs.stable_for,
    marker: verbatim(readyInputs.marker),
    ignore: verbatim(readyInputs.ignore),
    min_count: readyInputs.min_count,
    newer_than: readyInputs.newer_than,
  },
});

export async function main(
  connection: string,
  path: string,
  stable_for: number = 2,
  marker?: string,
  ignore?: string,
  min_count: number = 1,
  newer_than?: number,
): Promise<Poke> {
  return runCheck(form, { connection, path, stable_for, marker, ignore, min_count, newer_than }, s3Source);
}
