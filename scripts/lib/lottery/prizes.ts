import * as z from "zod";
import type { WinningList } from "../ministry/replies.ts";

const TIERS = ["special", "grand", "first", "second", "third", "fourth", "fifth", "sixth"] as const;

/** A term's draw: for each tier, its amount in NT$ and the digits that a winning number ends in. */
export const draw = z.object({
  term: z.string().regex(/^\d{5}$/),
  tiers: z
    .array(
      z.object({ tier: z.enum(TIERS), amount: z.number().positive(), endings: z.array(z.string().regex(/^\d{3,8}$/)) }),
    )
    .length(TIERS.length),
});

export type Draw = z.output<typeof draw>;

export interface Prize {
  term: string;
  tier: (typeof TIERS)[number] | "none";
  amount: number;
}

/** Nothing if a number in the list is not one, since a prize could then be missed. */
export function drawOf(list: WinningList): Draw | undefined {
  const numbers = (prefix: string): string[] =>
    Object.entries(list).flatMap(([name, value]) => (name.startsWith(prefix) && value ? [String(value)] : []));
  const [special, grand, first, extraSixth] = [
    numbers("superPrizeNo"),
    numbers("spcPrizeNo"),
    numbers("firstPrizeNo"),
    numbers("sixthPrizeNo"),
  ];
  if ([...special, ...grand, ...first].some((number) => number.length !== 8)) return undefined;
  if (extraSixth.some((number) => number.length !== 3)) return undefined;
  const last = (digits: number): string[] => first.map((number) => number.slice(-digits));
  return draw.safeParse({
    term: list.invoYm,
    tiers: [
      { tier: "special", amount: list.superPrizeAmt, endings: special },
      { tier: "grand", amount: list.spcPrizeAmt, endings: grand },
      { tier: "first", amount: list.firstPrizeAmt, endings: first },
      { tier: "second", amount: list.secondPrizeAmt, endings: last(7) },
      { tier: "third", amount: list.thirdPrizeAmt, endings: last(6) },
      { tier: "fourth", amount: list.fourthPrizeAmt, endings: last(5) },
      { tier: "fifth", amount: list.fifthPrizeAmt, endings: last(4) },
      { tier: "sixth", amount: list.sixthPrizeAmt, endings: [...last(3), ...extraSixth] },
    ],
  }).data;
}

export function noPrize(term: string): Prize {
  return { term, tier: "none", amount: 0 };
}

/** An invoice takes only its highest prize. */
export function prizeOf(number: string, { term, tiers }: Draw): Prize {
  return tiers.reduce<Prize>(
    (best, { tier, amount, endings }) =>
      amount > best.amount && endings.some((ending) => number.endsWith(ending)) ? { term, tier, amount } : best,
    noPrize(term),
  );
}
