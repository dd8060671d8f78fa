import { defineForm, runScript } from "../lib/platform/form.ts";
import { counted, type Report, report } from "../lib/platform/report.ts";
import { wake, wakeName } from "../lib/sensor/wake.ts";

export const form = defineForm({
  summary: "Wake the sensors that wait for something",
  description: "Makes them poke now instead of at their next interval. It is only a hint: the poke decides.",
  input: { name: wakeName },
});

export async function main(name: string): Promise<{ woken: number } & Report> {
  return runScript(form, { name }, async (input) => {
    const woken = (await wake(input.name)).length;
    return report(`Woke ${counted(woken, "sensor")} waiting for ${input.name}.`, { woken });
  });
}
