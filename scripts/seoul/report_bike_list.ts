import * as z from "zod";
import { day } from "../lib/platform/fields.ts";
import { defineForm, runScript } from "../lib/platform/form.ts";
import { counted, type Report, report } from "../lib/platform/report.ts";

export const form = defineForm({
  summary: "Step: report the bike list's count",
  description: "The flow's last step, which runs only once the file is ready and counted.",
  input: {
    date: day("The day of the station list"),
    count: z.object({ path: z.string(), lines: z.number(), rows: z.number() }).describe("The result of count_rows"),
  },
});

export async function main(date: string, count: object): Promise<{ status: "ready" } & Report> {
  return runScript(form, { date, count }, (input) => {
    const facts = { date: input.date, ...input.count };
    const summary = `The station list of ${facts.date} has ${counted(facts.rows, "data row")} in ${counted(facts.lines, "line")}.`;
    return report(summary, { status: "ready" as const, ...facts }, [{ title: "The file", rows: [facts] }]);
  });
}
