import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { filesUnder } from "../../cli/sources.ts";
import { example } from "../support/manual.ts";
import { repoWith } from "../support/repo.ts";

const THEIRS = "# Our workspace\ndefaultTs: bun\nincludes:\n  - f/**\nexcludes: []\n";

test("an upgrade removes fantail's old files and none of the user's", async () => {
  const own = {
    "f/team/report.ts": "export function main() {}",
    "dist/site.html": "<p>",
    "f/fantail/my_step.ts": "export function main() {}",
    "f/fantail/folder.meta.yaml": "owners: [g/data]\n",
  };
  const repo = repoWith({ "wmill.yaml": THEIRS, ...own });
  await repo.fantail("install");
  repo.write("f/fantail/retired.flow/flow.yaml", "summary: From an older version");
  const listed = ["f/fantail/retired.flow/flow.yaml", "f/fantail/../team/report.ts"];
  repo.write("f/fantail/.generated", repo.read("f/fantail/.generated") + listed.join("\n"));

  expect((await repo.fantail("install")).code).toBe(0);
  expect(existsSync(join(repo.path, "f/fantail/retired.flow"))).toBe(false);
  expect(repo.read("f/fantail/.generated"), "an app, whose bundling deletes dist/").not.toContain("raw_app");
  for (const [file, content] of Object.entries(own)) expect(repo.read(file)).toBe(content);
});

test("what is made in Windmill is excluded once from pushes that delete, as the manual shows", async () => {
  const repo = repoWith({ "wmill.yaml": THEIRS });
  await repo.fantail("install");
  const { stderr } = await repo.fantail("install");
  expect(repo.read("wmill.yaml")).toMatch(/^# Our workspace/);
  expect(parse(repo.read("wmill.yaml"))).toEqual({
    ...parse(THEIRS),
    ...parse(example("docs/deploying.md", "excludes:")),
  });
  expect(stderr).toContain(example("docs/deploying.md", "--include-triggers"));
});

test("resources that the repo tracks itself stay in its pushes", async () => {
  const repo = repoWith({ "wmill.yaml": THEIRS, "f/fantail/file_root.resource.yaml": "value: {}" });
  await repo.fantail("install");
  expect(parse(repo.read("wmill.yaml")).excludes).toEqual([
    "f/fantail/**/*.variable.yaml",
    "f/fantail/**/*.schedule.yaml",
  ]);
});

test("a resource type of the user's with one of fantail's names stops the install before it writes", async () => {
  const repo = repoWith({ "wmill.yaml": THEIRS, "file_root.resource-type.yaml": "description: Ours" });
  const { code, stderr } = await repo.fantail("install");
  expect(code).toBe(1);
  expect(stderr).toContain("file_root.resource-type.yaml is not fantail's");
  expect(repo.read("file_root.resource-type.yaml")).toBe("description: Ours");
  expect(existsSync(join(repo.path, "f"))).toBe(false);
});

test("files follow the repo's own conventions", async () => {
  const repo = repoWith({ "wmill.yaml": "defaultTs: deno\nnonDottedPaths: true\n", "dependencies/package.json": "{}" });
  await repo.fantail("install");
  expect(parse(repo.read("f/fantail/verify_invoices__flow/flow.yaml")).schema.order).toContain("dry_run");
  expect(repo.read("f/fantail/sensors/count_rows.bun.ts")).toMatch(/^\/\/ package_json: fantail\n/);
  expect(JSON.parse(repo.read("dependencies/fantail.package.json")).dependencies).toHaveProperty("mongodb");
});

test("one half installs alone and whole, and an upgrade keeps to it", async () => {
  const repo = repoWith();
  const laidOut = () => {
    const files = filesUnder(join(repo.path, "f"), ".yaml").map((file) => `f/${file}`);
    const items = files.map((file) => file.replace(/\.(script\.yaml|flow\/flow\.yaml)$/, ""));
    const named = files.flatMap((file) => [...repo.read(file).matchAll(/^ *(?:script_)?path: (f\/fantail\/\S+)/gm)]);
    expect(items).toEqual(expect.arrayContaining(named.map(([, path]) => path)));
    return items.join("\n");
  };
  await repo.fantail("install", "--only", "invoices");
  for (const name of ["verify_invoices", "wait_for_winning_numbers", "wake_sensors", "check_setup"]) {
    expect(laidOut()).toContain(name);
  }
  expect(laidOut()).not.toMatch(/seoul|bike|wait_for_file/);

  await repo.fantail("install", "--only", "sensors");
  await repo.fantail("install");
  for (const name of ["wait_for_file", "bike_list_daily", "wake_sensors", "check_setup"]) {
    expect(laidOut()).toContain(name);
  }
  expect(laidOut()).not.toMatch(/invoice|carrier|campaign|record|review|prize|winn|console|callback|person/);
  expect((await repo.fantail("install", "--only", "sensor")).stderr).toContain("must be invoices, sensors or both");
});
