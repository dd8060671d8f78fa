import { once } from "node:events";
import { connect, createServer } from "node:net";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { mongoUri } from "../support/mongo.ts";
import { startBun } from "./jobs.ts";
import { Dice, LIMIT_MS } from "./seed.ts";

// On Bun, a write to a socket that has just been closed gives no error, and the driver would wait for ever.
test("a job ends when MongoDB closes a connection just as it writes", { timeout: LIMIT_MS }, async () => {
  const dice = new Dice("connections");
  const proxy = createServer((job) => {
    const mongod = connect(Number(new URL(mongoUri).port), "127.0.0.1");
    const cut = () => [job, mongod].map((socket) => socket.destroy());
    for (const socket of [job, mongod]) socket.on("error", cut);
    job.pipe(mongod).pipe(job);
    let replies = dice.between(5, 15);
    mongod.on("data", () => --replies === 0 && setTimeout(cut, dice.between(0, 2)));
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close());

  const script = fileURLToPath(new URL("write-until-cut-off.ts", import.meta.url));
  const { ok, output, logs } = await startBun([script, `mongodb://127.0.0.1:${proxy.address().port}`]).ended;
  expect(ok, logs).toBe(true);
  expect(JSON.parse(output).writes).toBeGreaterThan(60);
});
