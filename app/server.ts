import type { main as close } from "../scripts/campaigns/freeze_tickets.ts";
import type { main as draw } from "../scripts/campaigns/pick_winners.ts";
import type { main as report } from "../scripts/campaigns/write_report.ts";
import type { main as overview } from "../scripts/console/read_overview.ts";
import type { main as find } from "../scripts/people/look_up_records.ts";
import type { main as decide } from "../scripts/review/decide_by_hand.ts";
import type { main as list } from "../scripts/review/fetch_for_review.ts";
import type { CALLS } from "./calls.ts";
import { backend } from "./wmill";

interface Scripts {
  overview: typeof overview;
  report: typeof report;
  list: typeof list;
  decide: typeof decide;
  correct: typeof decide;
  find: typeof find;
  close: typeof close;
  draw: typeof draw;
}

type Name = keyof typeof CALLS;
export type Result<Called extends Name> = Awaited<ReturnType<Scripts[Called]>>;
export type Inputs<Called extends Name> = Partial<Record<(typeof CALLS)[Called]["inputs"][number], unknown>>;

export function call<Called extends Name>(name: Called, inputs: Inputs<Called> = {}): Promise<Result<Called>> {
  const given = Object.entries(inputs).filter(([, value]) => value !== undefined && value !== "");
  return backend[name](Object.fromEntries(given)) as Promise<Result<Called>>;
}
