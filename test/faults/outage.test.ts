import { expect, test } from "vitest";
import { isLong, LIMIT_MS, seed } from "./seed.ts";
import { MISCHIEF } from "./storm.ts";
import { FLOWS, startTrial } from "./trial.ts";

const WEEK_HOURS = 168;
/** The quick run crosses the week in a few steps. */
const HOURS_APART = isLong ? 1 : 28;
const CARRIER_HOURS_APART = 12;

test(`a week without the ministry fails each run and costs no verdict (seed ${seed})`, {
  timeout: LIMIT_MS,
}, async () => {
  const trial = await startTrial("week", isLong ? 1000 : 300);
  const { dice, ministry } = trial;
  await trial.store();
  const longPause = () => ({ status: 429, headers: { "retry-after": "3000" } });
  const ways = [...Object.values({ ...MISCHIEF, 429: longPause }), () => ({ code: 999 }), () => ({ code: 500 })];

  for (let hour = 0; hour < WEEK_HOURS; hour += HOURS_APART) {
    ministry.misbehave = dice.pick(ways);
    const flows = hour % CARRIER_HOURS_APART === 0 ? FLOWS : ["verify_invoices"];
    const callsBefore = ministry.calls.length;
    const runs = await Promise.all(
      flows.map(async (flow) => (await trial.start(flow, { request_timeout: 0.05 })).done),
    );
    for (const { ok, output } of runs) {
      expect({ hour, ok, error: JSON.parse(output).error?.name }).toEqual({ hour, ok: false, error: "OutageError" });
    }
    expect(ministry.calls.length - callsBefore, "calls before the runs stopped").toBeLessThan(40 * flows.length);
    await trial.passTime(HOURS_APART * 3600);
  }

  await trial.recover();
  await trial.expectNothingLost();
});
