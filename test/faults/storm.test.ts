import { onTestFinished, test } from "vitest";
import { startMongod } from "../../cli/mongod.ts";
import { startReplicaSet } from "./replica-set.ts";
import { isLong, LIMIT_MS, seed } from "./seed.ts";
import { LIES, MISCHIEF, type Round, storm } from "./storm.ts";
import { startTrial } from "./trial.ts";

const everyKind = { kinds: Object.keys(MISCHIEF), share: 0.15 };

test(`nothing is lost to killed jobs, a ministry that misbehaves, lies or throttles, and restarts of mongod (seed ${seed})`, {
  timeout: LIMIT_MS,
}, async () => {
  const mongod = await startMongod();
  onTestFinished(() => mongod.stop());
  const trial = await startTrial("restarts", isLong ? 10_000 : 800, mongod.uri);
  const crash = () => mongod.kill().then(mongod.restart);
  const rounds: Round[] = [{ mischief: everyKind }, { blow: crash }, { lie: "no details" }, { throttledAbove: 50 }];
  if (isLong) {
    rounds.push(...Object.keys(LIES).map((lie) => ({ lie })), { lie: "not issued", blow: crash });
    rounds.push({ blow: mongod.restart }, { blow: crash, mischief: everyKind });
    // As when a worker is frozen for minutes, and wakes to find that others have taken its records.
    rounds.push({ blow: () => trial.passTime(120) }, { blow: () => trial.passTime(120), mischief: everyKind });
    for (const kind of everyKind.kinds)
      rounds.push({ mischief: { kinds: [kind], share: trial.dice.pick([0.1, 0.5, 1]) } });
  }

  await storm(trial, trial.dice.shuffled(rounds));
  await trial.recover();
  await trial.expectNothingLost();
});

test(`nothing is lost when a replica set fails over (seed ${seed})`, { timeout: LIMIT_MS }, async () => {
  const set = await startReplicaSet();
  const trial = await startTrial("failover", isLong ? 3000 : 300, set.uri);
  const rounds: Round[] = [{ blow: set.crashPrimary }];
  if (isLong) {
    rounds.push({ blow: set.stepDown }, { blow: set.stepDown, mischief: everyKind });
    rounds.push({ blow: set.crashPrimary, mischief: everyKind });
  }

  await storm(trial, trial.dice.shuffled(rounds));
  await trial.recover();
  await trial.expectNothingLost();
});
