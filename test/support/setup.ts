// What all test files share: one MongoDB server and, on Windmill, one workspace with fantail pushed to it.
import { startMongod } from "../../cli/mongod.ts";
import { createWorkspace, deleteWorkspace, deployFantail } from "./windmill.ts";

export default async function setup({ provide }) {
  const workspace = process.env.FANTAIL_TEST_WINDMILL ? await createWorkspace() : undefined;
  if (workspace) await deployFantail(workspace);
  const mongod = await startMongod();
  provide("mongoUri", mongod.uri);
  provide("workspace", workspace);

  return async () => {
    await mongod.stop();
    if (workspace && !process.env.FANTAIL_TEST_KEEP) await deleteWorkspace(workspace);
  };
}
