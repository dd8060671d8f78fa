// What all test files share: one MongoDB server.
import { startMongod } from "../../cli/mongod.ts";

export default async function setup({ provide }) {
  const mongod = await startMongod();
  provide("mongoUri", mongod.uri);
  return mongod.stop;
}
