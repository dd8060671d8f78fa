// Which scripts and flows a workspace needs for one half of fantail. It follows from what they import and name.
import { readFileSync } from "node:fs";
import { join, sep } from "node:path";
import { parse } from "yaml";
import { readFlow, stepsOf } from "../openflow.ts";
import { entryScripts, flows, PACKAGE_ROOT, type Source } from "../sources.ts";
import { link } from "./link.ts";

export type Half = "invoices" | "sensors";

/** The folders of scripts/lib that only one half uses. */
const ROOMS: Record<Half, string[]> = {
  invoices: ["ministry", "records", "verify", "queue", "lottery", "campaigns", "callbacks"],
  sensors: ["sources"],
};

/** The paths that a workspace with only `half` does without. */
export function leftOut(half: Half | undefined): Set<string> {
  if (!half) return new Set();
  const halves = new Map(entryScripts().map((script) => [script.path, halfOf(script)]));
  const steps = new Map(flows().map(({ path, file }) => [path, pathsIn(file)]));
  const below = (path: string): string[] => [path, ...(steps.get(path) ?? []).flatMap(below)];
  const isOthers = (path: string): boolean => {
    const found = below(path).map((part) => halves.get(part));
    const own = (["invoices", "sensors"] as const).find((one) => found.includes(one));
    return own !== undefined && own !== half;
  };
  const all = [...halves.keys(), ...steps.keys()];
  const others = new Set(all.filter(isOthers).flatMap(below));
  const needed = new Set(all.filter((path) => !others.has(path)).flatMap(below));
  return new Set([...others].filter((path) => !needed.has(path)));
}

/** The flow or script that a route or a schedule starts. */
export function startedBy({ file }: Source): string {
  return parse(readFileSync(file, "utf8")).script_path;
}

function halfOf({ file }: Source): Half | undefined {
  const running = link(file).bindings.filter(({ isRun }) => isRun);
  const uses = (room: string): boolean =>
    running.some(({ from }) => from.startsWith(join(PACKAGE_ROOT, "scripts", "lib", room) + sep));
  // The set-up check serves both.
  if (uses("setup")) return undefined;
  return (["invoices", "sensors"] as const).find((half) => ROOMS[half].some(uses));
}

function pathsIn(file: string): string[] {
  return stepsOf(readFlow(file)).flatMap(({ value }) => ("path" in value ? [value.path] : []));
}
