import { defineForm } from "../lib/platform/form.ts";
import { runCheck } from "../lib/sensor/poke.ts";
import type { Poke } from "../lib/sensor/rules.ts";
import { seoulSource } from "../lib/sources/seoul/check.ts";
import { sentDatasetInputs } from "../lib/sources/seoul/dataset.ts";
import { type SeoulOpenData, seoulOpenData } from "../lib/sources/seoul/seoul_open_data.resource.ts";

export const form = defineForm({
  summary: "Step: ask Seoul's API whether a day's data is there",
  description: "One call to the Seoul Open Data Plaza. wait_for_seoul_data repeats it.",
  input: { seoul_open_data: seoulOpenData, ...sentDatasetInputs },
});

export async function main(
  seoul_open_data: SeoulOpenData,
  service: string,
  date?: string,
  filters?: string,
  offset?: string,
): Promise<Poke> {
  return runCheck(form, { seoul_open_data, service, date, filters: String(filters ?? ""), offset }, seoulSource);
}
