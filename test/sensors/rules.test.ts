import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readAnswer } from "../../scripts/lib/sensor/answer.ts";
import { afterPoke, beginWait, pokeLimit, pokeLine, type Rules } from "../../scripts/lib/sensor/rules.ts";
import { hasShared, sharedSample } from "../support/shared.ts";

const DEFAULTS: Rules = {
  mode: "reschedule",
  poke_interval: 60,
  timeout: 604_800,
  soft_fail: false,
  exponential_backoff: false,
};
const thrown = (name: string, message = "broken") => ({ error: { name, message } });

/** Runs a whole wait on a controlled clock, and gives the second at which each poke began. */
function play(
  rules: Partial<Rules>,
  answer: (poke: number) => unknown = () => false,
  { takes = 0.01, chance = () => 0 } = {},
) {
  let wait = beginWait({ ...DEFAULTS, ...rules }, 0);
  const pokes: number[] = [];
  const lines: string[] = [];
  while (wait.status === "waiting") {
    pokes.push(Math.round(wait.next_poke_at) / 1000);
    const end = wait.next_poke_at + takes * 1000;
    wait = afterPoke(wait, readAnswer(answer(pokes.length), { by_exit_code: false }), end, chance());
    lines.push(pokeLine(wait, end));
  }
  return { ...wait, pokes, lines };
}

describe.skipIf(!hasShared)("beside Airflow 3.1.8", () => {
  const airflow = hasShared ? JSON.parse(sharedSample("airflow-3.1.8-results.json")) : {};
  const OUTCOMES = { success: "ready", AirflowSkipException: "skipped", AirflowSensorTimeout: "failed" };
  const short = { poke_interval: 10, timeout: 25 };

  test.each([
    ["article poke 30/120, pokes take 10ms", { mode: "poke", poke_interval: 30, timeout: 120 }],
    ["article resched 180/540 soft, 10ms", { poke_interval: 180, timeout: 540, soft_fail: true }],
    ["interval 600 > timeout 60", { poke_interval: 600, timeout: 60 }],
    ["true only after deadline", { poke_interval: 600, timeout: 60 }, (poke) => poke === 2],
    ["timeout 0", { timeout: 0 }],
    ["flags=none poke=false", short],
    ["flags=soft_fail poke=false", { ...short, soft_fail: true }],
    ["flags=silent_fail poke=ValueError", short, () => thrown("OutageError")],
    ["flags=soft_fail+silent_fail poke=ValueError", { ...short, soft_fail: true }, () => thrown("OutageError")],
    ["max_wait 5 without backoff", { ...short, max_wait: 5 }],
  ])("%s: the same pokes, with the last at the deadline", (name, rules, answer) => {
    const ours = play(rules, answer);
    expect(ours.status).toBe(OUTCOMES[airflow[name].outcome]);
    expect(ours.pokes).toEqual(airflow[name].pokes.map((at) => Math.min(at, rules.timeout)));
  });

  test.each([
    ["article poke 30/120, pokes take 0", { poke_interval: 30, timeout: 120 }],
    ["article resched 180/540 soft, 0", { poke_interval: 180, timeout: 540, soft_fail: true }],
  ])("%s: no poke after the one at the deadline", (name, rules) => {
    const ours = play(rules, undefined, { takes: 0 });
    expect(ours.status).toBe(OUTCOMES[airflow[name].outcome]);
    expect(ours.pokes).toEqual(airflow[name].pokes.filter((at) => at <= rules.timeout));
  });

  test.each([
    ["backoff poke 10/600", { timeout: 600 }],
    ["backoff resched 10/600", { timeout: 600 }],
    ["backoff 10/200 max_wait 30", { timeout: 200, max_wait: 30 }],
    ["backoff max_wait 0", { timeout: 200, max_wait: 0 }],
  ])("%s: the same pokes, given the same draws", (name, rules) => {
    const { pokes } = airflow[name];
    const draws = pokes.slice(1).map((at, index) => {
      const least = 5 * 2 ** index;
      const isCapped = index === pokes.length - 2 || Math.round(at - pokes[index]) === rules.max_wait;
      return isCapped ? 0.99 : (Math.round(at - pokes[index]) - least + 0.5) / least;
    });
    expect(draws.every((draw) => draw >= 0 && draw < 1)).toBe(true);
    const ours = play({ ...rules, poke_interval: 10, exponential_backoff: true }, undefined, {
      chance: () => draws.shift() ?? 0,
    });
    expect(ours.pokes).toEqual(pokes.map((at) => Math.min(at, rules.timeout)));
  });

  test.each(["none", "soft_fail"])("flags=%s: an error in the check fails at once", (flags) => {
    const { outcome, pokes } = airflow[`flags=${flags} poke=ValueError`];
    const ours = play({ ...short, soft_fail: flags === "soft_fail" }, () => thrown("ValueError"));
    expect(ours).toMatchObject({ status: "failed", error: { name: outcome }, pokes });
  });

  test("xcom: the ready poke's value is handed on", () => {
    const ours = play({ poke_interval: 1 }, (poke) => ({ ready: poke === 2, value: "ab"[poke - 1] }), { takes: 0 });
    expect({ outcome: "success", value: ours.last?.value, pokes: ours.pokes }).toEqual(airflow.xcom);
  });
});

test("a transient error is not yet, under the first deadline, and the timeout names it", () => {
  const ours = play({ poke_interval: 10, timeout: 25 }, (poke) => poke === 2 && thrown("OutageError", "HTTP 500"));
  expect(ours.pokes).toEqual([0, 10.01, 20.02, 25]);
  expect(ours.error).toEqual({
    name: "SensorTimeout",
    message: "Not ready after 25 s and 4 pokes: the check said false. Last fault: HTTP 500.",
  });
});

test("soft_fail does not hide a set-up fault", () => {
  expect(play({ soft_fail: true }, () => thrown("SetupError"))).toMatchObject({ status: "failed", pokes: [0] });
});

test("each poke leaves one line with what it saw and when the next comes", () => {
  expect(
    play({ timeout: 300, poke_interval: 180 }, (poke) => ({ ready: poke === 3, saw: `saw\n${poke}` })).lines,
  ).toEqual(["Poke 1: saw 1. Next poke in 3 min.", "Poke 2: saw 2. Next poke in 120 s.", "Poke 3: saw 3. Ready."]);
});

test("a check can bring its next poke forward or put it off, but not past the deadline", () => {
  const asking = (hint) => play({ timeout: 100 }, () => ({ ready: false, ...hint }), { takes: 0 }).pokes;
  expect(asking({ again_in: 40 })).toEqual([0, 40, 80, 100]);
  expect(asking({ not_for: 70 })).toEqual([0, 70, 100]);
});

test("a poke is cut off 5 s after the deadline, and in reschedule mode after 10 minutes", () => {
  expect(pokeLimit(beginWait({ ...DEFAULTS, timeout: 0 }, 0), 9000)).toBe(5);
  expect(pokeLimit(beginWait(DEFAULTS, 0), 0)).toBe(600);
  expect(pokeLimit(beginWait({ ...DEFAULTS, mode: "poke" }, 0), 0)).toBe(604_805);
});

test("a week at the defaults is 10,081 pokes, and the state does not grow with them", () => {
  const { pokes, lines, ...state } = play({}, undefined, { takes: 0 });
  expect(pokes).toHaveLength(10_081);
  expect(JSON.stringify(state).length).toBeLessThan(500);
});

test("with back-off, wait n lies in [b, 2b) under max_wait, and the last poke is at the deadline", () => {
  const whole = (max: number) => fc.integer({ min: 0, max });
  const property = fc.property(
    whole(600),
    whole(20_000),
    whole(900),
    whole(999),
    (poke_interval, timeout, max_wait, draw) => {
      const rules = { poke_interval, timeout, max_wait, exponential_backoff: true };
      const { pokes } = play(rules, undefined, { takes: 0, chance: () => draw / 1000 });
      expect(pokes.at(-1)).toBe(timeout);
      const outside = pokes.slice(1, -1).filter((at, index) => {
        const least = Math.max(Math.floor(poke_interval * 2 ** (index - 1) || 0), 1);
        const cap = max_wait || Infinity;
        return at - pokes[index] < Math.min(least, cap) || at - pokes[index] > Math.min(2 * least - 1, cap);
      });
      expect(outside).toEqual([]);
    },
  );
  fc.assert(property, { seed: 4, numRuns: 100 });
});

test("whatever a script returns, it is ready only if it said so", () => {
  const property = fc.property(fc.jsonValue(), (answer: never) => {
    const said = answer === true || answer?.ready === true;
    expect(readAnswer(answer, { by_exit_code: false }).ready).toBe(said);
  });
  fc.assert(property, {
    seed: 4,
    numRuns: 500,
    examples: [["false"], [{ is_done: false }], [{ ready: "no" }], [{ ready: true }]],
  });
});

test.each([
  ["HTTPError", "HTTP Error 503: Service Unavailable", true],
  ["HTTPError", "502 Server Error: None for url: http://a/b", true],
  ["HTTPStatusError", "Client error '429 Too Many Requests' for url 'http://a'", true],
  ["HTTPError", "Request failed with status code 404 Not Found: GET http://a", true],
  ["Error", "HTTP 500", true],
  ["Error", "the export answered 504", true],
  ["Error", "The socket connection was closed unexpectedly.", true],
  ["Error", "Unable to connect. Is the computer able to access the url?", true],
  ["TimeoutError", "The operation timed out.", true],
  ["ConnectionResetError", "[Errno 104] Connection reset by peer", true],
  ["RemoteDisconnected", "Remote end closed connection without response", true],
  ["URLError", "<urlopen error [Errno 111] Connection refused>", true],
  ["JSONDecodeError", "Expecting value: line 1 column 1 (char 0)", true],
  ["HTTPError", "HTTP Error 401: Unauthorized", false],
  ["HTTPError", "403 Client Error: Forbidden for url: http://a/error/500", false],
  ["URLError", "<urlopen error [SSL: CERTIFICATE_VERIFY_FAILED] certificate verify failed>", false],
  ["TypeError", "get() got an unexpected keyword argument 'timeout'", false],
  ["ValueError", "expected 500 rows", false],
  ["NameError", "name 'ECONNRESET' is not defined", false],
  ["SetupError", "the bucket answered 404", false],
])("%s: %s is a network error: %s", (name, message, isNetworks) => {
  const read = (retry_on_error) => readAnswer({ error: { name, message } }, { by_exit_code: false, retry_on_error });
  expect(read(undefined)).toMatchObject(isNetworks ? { fault: true } : { failure: name });
  expect(read("false")).toMatchObject({ failure: name });
});

test("late_after adds one poke, and moves no deadline", () => {
  expect(play({ timeout: 200, late_after: 90 }, undefined, { takes: 0 }).pokes).toEqual([0, 60, 90, 150, 200]);
});

test("a poke that meets an outage does not forget what the sensor waits for", () => {
  const first = afterPoke(beginWait(DEFAULTS, 0), { ready: false, about: { path: "a.csv" } }, 0, 0);
  const { last } = afterPoke(first, { ready: false, fault: true, about: { date: "2024-06-17" } }, 1, 0);
  expect(last.about).toEqual({ path: "a.csv", date: "2024-06-17" });
});
