// The waiting rules of every sensor: pure functions of the wait so far, the latest poke and the time.
// Durations are seconds. Moments are milliseconds on the clock of Windmill's database.

export interface Rules {
  mode: "reschedule" | "deferred" | "poke";
  poke_interval: number;
  timeout: number;
  soft_fail: boolean;
  exponential_backoff: boolean;
  max_wait?: number;
  late_after?: number;
  /** The rest is for a user's own script, which has a job of its own for each poke. */
  own_script?: boolean;
  poke_timeout?: number;
  retry_on_error?: "network" | "true" | "false";
}

export interface Poke {
  ready: boolean;
  /** What the check saw, as a phrase for the log. */
  saw: string;
  /** Handed on when ready. */
  value?: unknown;
  /** A transient error, which counts as not yet. */
  fault?: boolean;
  /** The name of an error that waiting will not fix. */
  failure?: string;
  /** The date or path that the check settled on. */
  about?: Record<string, string>;
  /** The names that a wake may call this sensor by. */
  waits_for?: string[];
  /** Kept for the next poke. */
  memo?: unknown;
  /** The answer may change this soon, so poke then even if the interval is longer. */
  again_in?: number;
  /** The answer cannot change sooner than this. */
  not_for?: number;
}

export interface Wait {
  status: "waiting" | "ready" | "skipped" | "failed";
  rules: Rules;
  started_at: number;
  deadline: number;
  next_poke_at: number;
  pokes: number;
  last?: Poke;
  last_fault?: string;
  /** It was still waiting at `late_after`. */
  late?: boolean;
  error?: { name: string; message: string };
}

/** How far past the deadline a poke may run, so that the last one has a chance. */
const GRACE = 5;
/** A user's script cannot be told its limit, and may be slow to start. */
const OWN_SCRIPTS_GRACE = 55;
const LONGEST_POKE = 600;
/** An interval of 0 would spin. */
const SHORTEST_PAUSE = 0.05;

export function beginWait(rules: Rules, now: number): Wait {
  return {
    status: "waiting",
    rules,
    started_at: now,
    deadline: now + rules.timeout * 1000,
    next_poke_at: now,
    pokes: 0,
  };
}

/** `chance`, from 0 to below 1, spreads the waits of sensors that back off together. */
export function afterPoke(before: Wait, poke: Poke, now: number, chance: number): Wait {
  // A poke that broke down cannot say what it was about, and that has not changed.
  const last = { waits_for: before.last?.waits_for, ...poke, about: { ...before.last?.about, ...poke.about } };
  const wait = { ...before, pokes: before.pokes + 1, last, last_fault: poke.fault ? poke.saw : before.last_fault };
  if (poke.failure) {
    const status = poke.failure === "UpstreamSkipped" ? "skipped" : "failed";
    return { ...wait, status, error: { name: poke.failure, message: poke.saw } };
  }
  if (poke.ready) return { ...wait, status: "ready" };
  if (now >= wait.deadline) return timedOut(wait);

  const soonest = Math.max(poke.not_for ?? 0, SHORTEST_PAUSE);
  const pause = Math.max(soonest, Math.min(pauseAfter(wait.pokes, wait.rules, chance), poke.again_in ?? Infinity));
  const waiting = now >= lateAt(wait) ? { ...wait, late: true } : wait;
  return { ...waiting, next_poke_at: Math.min(now + pause * 1000, ownPokeBy(waiting)) };
}

/** The next moment at which the sensor pokes whatever its interval, since it then turns late or runs out of time. */
export function ownPokeBy(wait: Wait): number {
  return wait.late ? wait.deadline : Math.min(wait.deadline, lateAt(wait));
}

function lateAt({ started_at, rules }: Wait): number {
  return started_at + (rules.late_after ?? Infinity) * 1000;
}

/** The seconds between all pokes from now on, unless they are still growing or the check has set its own pace. */
export function steadyPause({ rules, pokes, last }: Wait): number | undefined {
  if (last?.again_in !== undefined || last?.not_for !== undefined) return undefined;
  const pause = pauseAfter(pokes, rules, 0);
  return !rules.exponential_backoff || pause === rules.max_wait || rules.poke_interval === 0 ? pause : undefined;
}

function pauseAfter(pokes: number, rules: Rules, chance: number): number {
  if (!rules.exponential_backoff) return rules.poke_interval;
  // Capping the exponent keeps the sum finite. It is far past any deadline by then.
  const least = Math.max(Math.floor(rules.poke_interval * 2 ** Math.min(pokes - 2, 60)), 1);
  return Math.min(least + Math.floor(least * chance), rules.max_wait || Infinity);
}

function timedOut(wait: Wait): Wait {
  const earlierFault = wait.last_fault && !wait.last?.fault ? ` Last fault: ${wait.last_fault}.` : "";
  const pokes = wait.pokes === 1 ? "1 poke" : `${wait.pokes} pokes`;
  const message = `Not ready after ${duration(wait.rules.timeout)} and ${pokes}: ${wait.last?.saw}.${earlierFault}`;
  return { ...wait, status: wait.rules.soft_fail ? "skipped" : "failed", error: { name: "SensorTimeout", message } };
}

/** The seconds after which a poke that starts now is cut off. */
export function pokeLimit(wait: Wait, now: number): number {
  const { mode, own_script, poke_timeout } = wait.rules;
  const limit = Math.max(0, wait.deadline - now) / 1000 + (own_script ? OWN_SCRIPTS_GRACE : GRACE);
  return poke_timeout ?? (mode === "poke" && !own_script ? limit : Math.min(limit, LONGEST_POKE));
}

/** The one line that a poke leaves. `every` is the poller's interval, if it takes over. */
export function pokeLine(wait: Wait, now: number, every?: number): string {
  const next = {
    waiting: every
      ? `The poller looks every ${duration(every)}`
      : `Next poke in ${duration((wait.next_poke_at - now) / 1000)}`,
    ready: "Ready",
    skipped: wait.last?.failure ? "Skipped" : "Out of time, so skipped",
    failed: wait.last?.failure || now < wait.deadline ? "Failed" : "Out of time, so failed",
  }[wait.status];
  return `Poke ${wait.pokes}: ${wait.last?.saw.replace(/\s+/g, " ").replace(/\.$/, "")}. ${next}.`;
}

export function duration(seconds: number): string {
  const units = [
    ["days", 86_400],
    ["h", 3600],
    ["min", 60],
  ] as const;
  const [unit, size] = units.find(([, length]) => seconds >= 2 * length) ?? ["s", 1];
  return `${Number((seconds / size).toFixed(1))} ${unit}`;
}
