import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { parse } from "yaml";
import { bunPath } from "../../bin/bun.js";
import { lockFrom, packageJsonIn, pinned, readLock } from "../../cli/build/lock.ts";
import { flowProblems, problems, scriptProblems } from "../../cli/build/problems.ts";
import { parametersOf } from "../../cli/signature.ts";
import { entryScripts, PACKAGE_ROOT } from "../../cli/sources.ts";
import { repoWith } from "../support/repo.ts";

test("no form or lock is stale, and every input has help", async () => {
  expect(await problems()).toEqual([]);
});

describe("the deployed tree", () => {
  const repo = repoWith({ "data/a.csv": "a,b\n1,2\n" });
  beforeAll(async () => {
    expect((await repo.fantail("install")).code).toBe(0);
    symlinkSync(join(PACKAGE_ROOT, "node_modules"), join(repo.path, "node_modules"));
  });

  test("has each script with its source's signature", () => {
    for (const { path, file } of entryScripts()) {
      const entrypoint = parse(repo.read(`${path}.script.yaml`)).kind === "preprocessor" ? "preprocessor" : "main";
      expect(parametersOf(join(repo.path, `${path}.ts`), entrypoint), path).toEqual(parametersOf(file, entrypoint));
    }
  });

  test("has scripts that each stand alone on Bun", async () => {
    // Windmill takes the versions out of the imports before it runs a script.
    const paths = entryScripts().map(({ path }) => path);
    for (const path of paths)
      repo.write(`${path}.ts`, repo.read(`${path}.ts`).replace(/(?<=[\w-])@\d+\.\d+\.\d+/g, ""));
    repo.write(
      "load.ts",
      `const scripts = await Promise.all(${JSON.stringify(paths)}.map((path) => import("./" + path + ".ts")));
      const { main } = await import("./f/fantail/sensors/count_rows.ts");
      const fetch = ({ url }) => url.includes("/jobs") ? Response.json({ created_at: new Date() }) : new Response("", { status: 404 });
      const windmill = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch });
      Object.assign(process.env, { BASE_URL: windmill.url.origin, WM_JOB_ID: "1" });
      const { rows } = await main({ path: import.meta.dir + "/data" }, "a.csv");
      windmill.stop(true);
      console.log(JSON.stringify({ rows, summaries: scripts.map(({ form }) => form.summary) }));`,
    );
    const { stdout, stderr } = await repo.exec(bunPath(), ["--no-install", "load.ts"]);
    expect(stderr).toBe("");
    const summaries = paths.map((path) => parse(repo.read(`${path}.script.yaml`)).summary);
    expect(JSON.parse(stdout)).toEqual({ rows: 1, summaries });
  });

  test("keeps a script's comments and types, with one import of each library and no name unbound or doubled", async () => {
    const code = repo.read("f/fantail/invoices/check_invoice.ts");
    expect(code).toMatch(/^\/\/ Built from fantail's scripts\/invoices\/check_invoice\.ts/);
    expect(code).toContain(
      "so only its name and masked message leave a job. */\nfunction safeError(error: unknown): Error {",
    );
    const libraries = [...code.matchAll(/^import .* from "(.*)";$/gm)].map(([, name]) => name);
    expect(libraries).toEqual([...new Set(libraries)]);
    expect(repo.read("f/fantail/sensors/count_rows.ts")).not.toMatch(/^import \{.* from "mongodb/m);

    repo.write("tsconfig.json", JSON.stringify({ extends: join(PACKAGE_ROOT, "tsconfig.json"), include: ["f"] }));
    repo.write("f/control.ts", "export const control = unbound;");
    const { stdout } = await repo.exec(join(PACKAGE_ROOT, "node_modules/.bin/tsc"), []);
    // Unknown, declared twice, used before its declaration, or imported only as a type.
    const faults = stdout.match(/^.*TS(2304|2552|2451|2393|2440|2448|2449|1361):.*/gm);
    expect(faults).toEqual([expect.stringContaining("f/control.ts")]);
  });

  test("draws resources as pickers and secrets as password fields", () => {
    expect(parse(repo.read("f/fantail/sensors/count_rows.script.yaml")).schema.properties.file_root).toMatchObject({
      format: "resource-file_root",
      default: "$res:f/fantail/file_root",
    });
    expect(parse(repo.read("tw_einvoice.resource-type.yaml")).schema.properties.api_key.password).toBe(true);
  });

  test("picks no optional resource in advance, since it may not exist", () => {
    const { properties } = parse(repo.read("f/fantail/setup/check_setup.script.yaml")).schema;
    expect(properties.file_root).toEqual({
      type: "object",
      format: "resource-file_root",
      description: expect.any(String),
    });
  });

  test("gives a flow's inputs the help and defaults of the parameters they go to", () => {
    const script = parse(repo.read("f/fantail/sensors/poke_file.script.yaml")).schema;
    const flow = parse(repo.read("f/fantail/wait_for_file.flow/flow.yaml")).schema;
    expect(flow.properties.stable_for).toEqual({ ...script.properties.stable_for, default: 2 });
    expect(flow.required).toEqual(["path"]);
  });
});

describe("the check finds", () => {
  const field = 'z.number().default(2).describe("How many")';
  test.each([
    ["count: number = 2", field, []],
    ["total: number = 2", field, ["main takes (total), but the form has (count)"]],
    ["count: number = 3", field, ["main and the form differ on count: default"]],
    ["count: string", 'z.number().describe("How many")', ["main and the form differ on count: type"]],
    ["count?: number", 'z.number().describe("How many")', ["main and the form differ on count: being required"]],
    ['count: "a" | "b"', 'z.enum(["a"]).describe("Which")', ["main and the form differ on count: choices"]],
    ["count: number", "z.number()", ["count has no help"]],
  ])("in main(%s) with %s: %j", async (parameters, input, expected) => {
    const repo = repoWith({
      "script.ts": `import * as z from "zod";
      export const form = { summary: "", description: "", input: z.object({ count: ${input} }) };
      export function main(${parameters}) {}`,
    });
    symlinkSync(join(PACKAGE_ROOT, "node_modules"), join(repo.path, "node_modules"));
    expect(await scriptProblems({ path: "f/x/script", file: join(repo.path, "script.ts") })).toEqual(expected);
  });

  test("a flow that has drifted from its scripts", async () => {
    const input_transforms = { file: { type: "javascript", expr: "flow_input.file" } };
    const modules = [
      { id: "count", value: { type: "script", path: "f/fantail/sensors/count_rows", input_transforms } },
      { id: "gone", summary: "Gone", value: { type: "flow", path: "f/fantail/gone" } },
    ];
    expect(await flowProblems({ schema: { order: ["unused"] }, value: { modules } })).toEqual([
      "unused has no help",
      "file is not in the form",
      "step count has no summary",
      "step count has no input file",
      "step count is not given file_root",
      "step count is not given path",
      "step gone names f/fantail/gone, which does not exist",
    ]);
  });
});

describe("the lock", () => {
  test("holds indirect dependencies, and no package that scripts do not need", () => {
    const packages = {
      "node_modules/driver": { version: "1.0.0", integrity: "sha512-a", dependencies: { codec: "^2" } },
      "node_modules/codec": { version: "2.3.0", integrity: "sha512-b" },
      "node_modules/linter": { version: "9.0.0", integrity: "sha512-c" },
    };
    const lock = lockFrom(packages, ["driver"]);
    expect(JSON.parse(packageJsonIn(lock))).toEqual({ dependencies: { codec: "2.3.0", driver: "1.0.0" } });
    expect(lock).toContain('"driver": ["driver@1.0.0", "", { "dependencies": { "codec": "^2" } }, "sha512-a"],');
  });

  test("is written into imports, and refuses a package that it lacks", () => {
    const { ky } = JSON.parse(packageJsonIn(readLock())).dependencies;
    expect(pinned('import ky from "ky";\nimport fs from "node:fs";\n', readLock())).toBe(
      `import ky from "ky@${ky}";\nimport fs from "node:fs";\n`,
    );
    expect(() => pinned('import pad from "left-pad";\n', readLock())).toThrow(
      "left-pad is not in scripts/scripts.lock",
    );
  });
});
