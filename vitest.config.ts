import { defineConfig } from "vitest/config";

const onWindmill = Boolean(process.env.FANTAIL_TEST_WINDMILL);
const isFaultRun = Boolean(process.env.FANTAIL_FAULTS);

export default defineConfig({
  test: {
    include: [isFaultRun ? "test/faults/*.test.ts" : "test/!(faults)/*.test.ts"],
    globalSetup: ["test/support/setup.ts", ...(onWindmill ? [] : ["test/support/scripts-run.ts"])],
    // One Windmill workspace holds one set of resources, so files take turns there.
    fileParallelism: !onWindmill,
    maxWorkers: onWindmill ? 1 : 3,
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});
