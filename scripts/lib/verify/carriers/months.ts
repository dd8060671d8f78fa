// Which days a sync asks for. A list covers one month at most.
import { addDays } from "../../platform/calendar.ts";
import type { Period, RecordState } from "../../records/record.ts";

export function isWithin(periods: Period[], day: string): boolean {
  return periods.some(({ from, to }) => day >= (from ?? day) && day <= (to ?? day));
}

/** A period that the last sync covered is read from `overlap` days before its end, and any other from its start. */
export function monthsToRead(
  periods: Period[],
  { through, periods: covered = [] }: Pick<RecordState, "through" | "periods">,
  overlap: number,
  today: string,
): { from: string; to: string }[] {
  const unread = periods.map((period) => {
    const resumeAt = through && covered.some((old) => covers(old, period)) ? addDays(through, -overlap) : "";
    return { ...period, from: resumeAt > (period.from ?? "") ? resumeAt : period.from };
  });
  const months = new Map<string, { from: string; to: string }>();
  for (let day = earliestListed(today); day <= today; day = addDays(day, 1)) {
    const month = day.slice(0, 7);
    if (isWithin(unread, day)) months.set(month, { from: months.get(month)?.from ?? day, to: day });
  }
  return [...months.values()];
}

function covers(outer: Period, inner: Period): boolean {
  return (outer.from ?? "") <= (inner.from ?? "") && (outer.to ?? "9999") >= (inner.to ?? "9999");
}

/** Lists reach back nine months in an odd month and eight in an even one, counting the current one. */
function earliestListed(today: string): string {
  const month = Number(today.slice(5, 7));
  return new Date(Date.UTC(Number(today.slice(0, 4)), month - (month % 2 === 1 ? 9 : 8))).toISOString().slice(0, 10);
}
