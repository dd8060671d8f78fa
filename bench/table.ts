// How the benchmark's rows are summed up and printed.
import type { Figure, Row } from "./row.ts";

/** How many runs a short measurement is the median of. */
export const RUNS = Number(process.env.FANTAIL_BENCH_RUNS || 3);

/** A row with the figures that stand behind it. */
export type NotedRow = Row & { notes?: string[] };

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] as number) + (sorted[Math.ceil(middle)] as number)) / 2;
}

export function highest(values: (number | undefined)[]): number | undefined {
  const known = values.filter((value) => value !== undefined);
  return known.length > 0 ? Math.max(...known) : undefined;
}

export function shown(value: number | undefined): string {
  if (value === undefined) return "unknown";
  return value.toLocaleString("en-US", value >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 });
}

/** A job that ended before its memory could be read has no peak. */
export function peakOf({ peakMb }: { peakMb?: number | undefined }): string {
  return peakMb === undefined ? "" : `, peak ${shown(peakMb)} MB`;
}

export function linesOf(row: NotedRow): string[] {
  if ("skipped" in row) return [`skipped  ${row.work}`, `         ${row.skipped}`];
  const figure = ({ value, unit }: Figure): string => `${shown(value)} ${unit}`;
  const details = [
    `fantail: ${figure(row.ours)}${peakOf(row)}`,
    `${row.beside}: ${figure(row.theirs)}`,
    `ratio ${shown(row.ratio)}; target: ${row.target}`,
    ...(row.notes ?? []),
  ];
  return [`${row.met ? "met   " : "MISSED"}   ${row.work}`, ...details.map((line) => `         ${line}`)];
}
