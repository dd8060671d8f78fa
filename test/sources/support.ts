import { once } from "node:events";
import { connect, createServer } from "node:net";
import { expect, onTestFinished } from "vitest";
import { run, start } from "../support/engine.ts";

export const CONNECTION = "$res:f/fantail/service";

/** Runs a sensor on one service, and searches all that it leaves for the service's secret. */
export function sensorOn(flow: string, resource: object, secret: string) {
  const resources = { "f/fantail/service": resource, "f/fantail/token": secret };
  const given = (args) => ({ connection: CONNECTION, date: "2024-06-17", timeout: 0, ...args });
  function discreet(ended) {
    for (const spelling of [secret, encodeURIComponent(secret)]) expect(JSON.stringify(ended)).not.toContain(spelling);
    return ended;
  }
  return {
    run: async (args) => discreet(await run(flow, given(args), resources)),
    start: async (args) => (await start(flow, given(args), resources)).done.then(discreet),
  };
}

/** "ready", "skipped" or the error's name. */
export const endOf = ({ result, error }) => error?.name ?? result.status;

/** A port that leads to a server, and counts the connections that ended and those that the server refused. */
export async function relayTo(port: number) {
  const counts = { port: 0, closed: 0, refused: 0 };
  const relay = createServer((client) => {
    const server = connect(port, "127.0.0.1");
    client.pipe(server).pipe(client);
    client.on("error", () => {}).on("close", () => ++counts.closed && server.destroy());
    server.on("error", () => client.destroy() && counts.refused++);
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void relay.close());
  return Object.assign(counts, { port: relay.address().port });
}
