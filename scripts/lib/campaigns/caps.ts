// The caps for each person, as a pure function of that person's invoices.
import type { Rules } from "./rule_inputs.ts";

export interface Share {
  entries: number;
  /** For the shopper, when a cap leaves no entry. */
  message?: string;
}

/** Takes a person's valid invoices in order of registration, and gives each its share. */
export function allot(rules: Rules, invoices: { day: string; earned: number }[]): Share[] {
  const { max_entries_per_person: most, max_invoices_per_person_per_day: mostADay } = rules;
  let room = most ?? Number.POSITIVE_INFINITY;
  const entered = new Map<string, number>();
  return invoices.map(({ day, earned }) => {
    const thatDay = entered.get(day) ?? 0;
    if (thatDay === mostADay) return { entries: 0, message: `同一消費日每人最多登錄 ${mostADay} 張發票，已達上限。` };
    if (room === 0) return { entries: 0, message: `每人最多 ${most} 次抽獎機會，已達上限。` };
    const entries = Math.min(earned, room);
    room -= entries;
    entered.set(day, thatDay + 1);
    return { entries };
  });
}
