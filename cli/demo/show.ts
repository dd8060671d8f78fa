// Runs the demo's flows, and prints what they say.
import type { Summary } from "../../scripts/lib/queue/summary.ts";
import { meaningOf } from "../../scripts/lib/records/reasons.ts";
import { runByName } from "../runner/run.ts";

export type Show = <Result>(name: string, args: Record<string, unknown>) => Promise<Result>;

export function shower(resources: Record<string, unknown>): Show {
  return async <Result>(name: string, args: Record<string, unknown>): Promise<Result> => {
    console.log(`\n▶ ${name}`);
    const { result, error } = await runByName(name, args, resources, { log: (line) => console.log(`  · ${line}`) });
    if (error) throw new Error(`${name} failed. ${error.name}: ${error.message}`);
    const { summary, id, status } = result as Record<string, string>;
    console.log(`  ${summary ?? `Record ${id} is ${status}.`}`);
    return result as Result;
  };
}

export function printVerdicts({ counts }: Summary): void {
  for (const { status, reason, count } of counts) {
    const columns = [String(count).padStart(6), status.padEnd(12), (reason ?? "").padEnd(23), meaningOf(reason)];
    console.log(columns.join("  ").trimEnd());
  }
}
