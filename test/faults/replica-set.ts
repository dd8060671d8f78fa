import { setTimeout } from "node:timers/promises";
import { MongoClient } from "mongodb";
import { expect, onTestFinished } from "vitest";
import { type Mongod, startMongod } from "../../cli/mongod.ts";

const NAME = "faults";

/** Three members that notice a dead primary within two seconds. */
export async function startReplicaSet() {
  const members = await Promise.all([1, 2, 3].map(() => startMongod({ replicaSet: NAME })));
  onTestFinished(async () => {
    await Promise.all(members.map((member) => member.stop()));
  });
  const hosts = members.map(({ port }) => `127.0.0.1:${port}`);
  await command(members[0], {
    replSetInitiate: {
      _id: NAME,
      members: hosts.map((host, _id) => ({ _id, host })),
      settings: { electionTimeoutMillis: 2000, heartbeatIntervalMillis: 200 },
    },
  });

  async function primary(among = members): Promise<Mongod> {
    for (const began = performance.now(); ; ) {
      const states = await Promise.all(among.map((member) => command(member, { hello: 1 })));
      const index = states.findIndex((state) => state.isWritablePrimary);
      if (index >= 0 && states.every((state) => state.isWritablePrimary || state.secondary)) return among[index];
      if (performance.now() - began > 60_000) throw new Error(`The set did not settle: ${JSON.stringify(states)}`);
      await setTimeout(100);
    }
  }

  await primary();
  return {
    uri: `mongodb://${hosts.join(",")}/?replicaSet=${NAME}`,
    async stepDown() {
      const old = await primary();
      await command(old, { replSetStepDown: 5, secondaryCatchUpPeriodSecs: 2, force: true });
      expect(await primary()).not.toBe(old);
    },
    /** The old primary comes back only once another has taken over, and rolls back what it alone had written. */
    async crashPrimary() {
      const old = await primary();
      await old.kill();
      await primary(members.filter((member) => member !== old));
      await old.restart();
      await primary();
    },
  };
}

/** A member that is rolling back closes its connections, so a command that only reads may be asked again. */
async function command(member: Mongod, document) {
  const client = new MongoClient(member.uri, { directConnection: true });
  try {
    return await client.db("admin").command(document);
  } catch (error) {
    if ("hello" in document) return {};
    throw error;
  } finally {
    await client.close();
  }
}
