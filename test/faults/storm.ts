// Rounds of four overlapping runs. In each, new records arrive, jobs are killed, and something else goes wrong.
import { setTimeout } from "node:timers/promises";
import { expect } from "vitest";
import { type Mischief, throttle } from "../../cli/stand-ins/ministry/server.ts";
import { Dice } from "./seed.ts";
import { ALL, FLOWS, type Trial } from "./trial.ts";

export const MISCHIEF: Record<string, (form) => Mischief> = {
  hang: () => "hang",
  drip: () => "drip",
  reset: () => "reset",
  html: () => "html",
  gateway: () => "gateway",
  "100 MB": () => "flood",
  429: () => ({ status: 429, headers: { "retry-after": "1" } }),
  "a page that repeats the request": (form) => ({ body: `<html>Bad request: ${JSON.stringify(form)}</html>` }),
};

/** A ministry that answers every call, wrongly. */
export const LIES: Record<string, (form) => Mischief> = {
  "not issued": () => "no",
  "no details": (form) => (form.cardNo ? "no" : "no_details"),
  "nothing found": () => ({ code: 915 }),
};

export interface Round {
  /** One of `LIES`, which it tells for the whole round. */
  lie?: string;
  /** Calls a second above which it answers 429. */
  throttledAbove?: number;
  /** The kinds of mischief, which take turns, and the share of calls that meet one. */
  mischief?: { kinds: string[]; share: number };
  /** Strikes while the round's calls are under way. */
  blow?: () => Promise<unknown>;
}

const RUNS = ["verify_invoices", "verify_invoices", "verify_invoices", "validate_carriers"];
/** The rate is set so that a round lasts about this long, and faults find work to interrupt. */
const ROUND_SECONDS = 2;
/** Each 429 stops every job for a second. A round with `throttledAbove` has as many as it takes. */
const MOST_PAUSES = 2;

export async function storm(trial: Trial, rounds: Round[]) {
  const { campaign, ministry } = trial;
  const share = Math.ceil(campaign.records.length / rounds.length);
  const served = new Set<string>();
  const fastest = ministry.resource.requests_per_second;
  ministry.resource.requests_per_second = share / ROUND_SECONDS;
  let [killed, abandoned] = [0, 0];
  for (const [index, round] of rounds.entries()) {
    await trial.store(campaign.records.slice(index * share, (index + 1) * share));
    killed += await play(trial, round, share, served);
    abandoned += await trial.records.countDocuments({ "fantail.lease": { $exists: true } });
    if (round.lie) await expectDisbelief(trial);
    // At times the next round begins while the dead jobs' leases still hold.
    await trial.passTime(trial.dice.pick([0, 120, 3600]));
  }
  ministry.resource.requests_per_second = fastest;

  expect(killed, "jobs killed").toBeGreaterThan(0);
  expect(abandoned, "records that a job held when it died").toBeGreaterThan(0);
  expect(served, "mischief met").toEqual(new Set(rounds.flatMap(({ mischief }) => mischief?.kinds ?? [])));
}

/** The round's own runs may all have been killed before they had seen enough, so the next hour's meet the lie too. */
async function expectDisbelief(trial: Trial) {
  await trial.passTime(3600);
  for (const flow of FLOWS) {
    const { ok, output } = await (await trial.start(flow, ALL)).done;
    // Those that a killed run has left to wait a day are not due.
    if (ok) expect(JSON.parse(output).by_reason).not.toHaveProperty("wrong_verification_code");
    else expect(JSON.parse(output).error.name).toBe("OutageError");
  }
}

async function play(
  trial: Trial,
  { mischief, blow, lie, throttledAbove }: Round,
  records: number,
  served: Set<string>,
): Promise<number> {
  const { dice, ministry } = trial;
  const callsBefore = ministry.calls.length;
  // A stream of its own, since how many calls a round makes differs from run to run.
  const luck = new Dice(String(dice.fraction()));
  const calmCalls = dice.between(0, records / 10);
  let [turn, pauses] = [0, 0];
  const throttled = throttle(throttledAbove ?? Number.POSITIVE_INFINITY);
  ministry.misbehave = (form) => {
    if (lie) return LIES[lie](form);
    if (throttledAbove) return throttled();
    const isDue = mischief && ministry.calls.length - callsBefore > calmCalls && luck.fraction() < mischief.share;
    if (!isDue) return { delayMs: luck.between(0, 20) };
    const kind = mischief.kinds[turn++ % mischief.kinds.length];
    served.add(kind);
    if (kind === "429" && ++pauses > MOST_PAUSES) return undefined;
    return MISCHIEF[kind](form);
  };

  const jobs = [];
  for (const flow of RUNS) {
    const shape = { batch_size: dice.between(20, records), parallelism: dice.between(1, 3) };
    jobs.push(await trial.start(flow, { ...ALL, ...shape, request_timeout: 0.5 }));
  }
  let over = false;
  const ended = Promise.all(jobs.map(({ done }) => done)).finally(() => {
    over = true;
  });
  const atRandom = async (act: () => unknown) => {
    const [calls, ms] = [dice.between(1, records / 2), dice.between(0, 100)];
    while (!over && ministry.calls.length - callsBefore < calls) await setTimeout(5);
    await setTimeout(ms);
    await act();
  };
  const victims = dice.shuffled(jobs).slice(0, 2);
  await Promise.all([...victims.map(({ kill }) => atRandom(kill)), blow && atRandom(blow)]);
  return (await ended).filter(({ killed }) => killed).length;
}
