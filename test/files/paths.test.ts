import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { checkFileRoot } from "../../scripts/lib/platform/paths.ts";
import { onDisk } from "../../scripts/lib/sources/files/disk.ts";
import { select } from "../../scripts/lib/sources/files/selection.ts";
import { scratchRoot } from "../sensors/support.ts";
import { hasShared, sharedSample } from "../support/shared.ts";

function found(root: string, path: string, ignore?: string[]) {
  const disk = onDisk({ path: root });
  return disk.list(select({ path, ignore }, disk.namesOf)).files.map((file) => file.path);
}

test.skipIf(!hasShared)(
  "paths and globs find what Airflow's FileSensor finds, with braces, and ** always recursive",
  () => {
    const { root } = scratchRoot({
      "zero.txt": "",
      "deep/a/b/x.csv": "x",
      "dot/.hidden": "x",
      "dir.csv/f": "x",
      "b[1].txt": "x",
    });
    mkdirSync(join(root, "empty"));
    mkdirSync(join(root, "e.csv"));
    symlinkSync("nowhere", join(root, "broken.lnk"));
    symlinkSync("zero.txt", join(root, "ok.lnk"));
    const cases = Object.entries(JSON.parse(sharedSample("airflow-3.1.8-results.json")))
      .filter(([name]) => name.startsWith("file ") && name !== "file deep/**/x.csv recursive=False")
      .map(([name, ready]) => [name.split(" ")[1], ready || name.includes("{txt,csv}")]);
    expect(cases).toHaveLength(15);
    expect(cases.map(([path]) => [path, found(root, path, []).length > 0])).toEqual(cases);
  },
);

test.each([
  ["sales (1).csv", "sales (1).csv", true],
  ["*(1).csv", "sales (1).csv", true],
  ["a+b*", "aab", false],
  ["?여소.csv", "대여소.csv", true],
  ["part-[0-3]", "part-2", true],
  ["part-[!0-3]", "part-2", false],
  ["[z-a]", "m", false],
  ["[*]", "*", true],
  ["[*]", "a", false],
  ["*", ".hidden", false],
  [".*", ".hidden", true],
  ["*.{csv,tsv}", "a.tsv", true],
  ["{in,out}/{00..23}.csv", "out/07.csv", true],
  ["!a*", "b", false],
  ["#*", "#1", true],
  ["*ab*ab", "abab", true],
  ["*a".repeat(100).concat("b"), "a".repeat(255), false],
])("%s against %s", (pattern, name, matches) => {
  expect(select({ path: pattern }, (path) => path.split("/")).takes(name)).toBe(matches);
});

test("a path reads the same however it is typed", () => {
  const { root } = scratchRoot({ "in/a.csv": "x" });
  for (const path of [
    "in/a.csv",
    "./in//a.csv",
    "in\\a.csv",
    "out/../in/a.csv",
    `${root}/in/a.csv`,
    "in/",
    "*/*.csv",
    "**/a.csv",
  ]) {
    expect(found(root, path)).toEqual(["in/a.csv"]);
  }
});

test("a link out of the root is refused when named, and not seen otherwise", () => {
  const outside = scratchRoot({ "other.csv": "x" }).root;
  const { root } = scratchRoot({ "in/own.txt": "x" });
  symlinkSync(outside, join(root, "away"));
  symlinkSync(join(outside, "other.csv"), join(root, "in/linked.csv"));
  symlinkSync(root, join(root, "in/circle"));
  for (const path of ["away", "away/other.csv", "away/not/yet.csv", "away/*", "in/linked.csv", "../x", outside]) {
    expect(() => found(root, path)).toThrow(/outside the file_root/);
  }
  for (const path of ["**/*.csv", "*/other.csv", "a*"]) expect(found(root, path)).toEqual([]);
  expect(found(root, ".")).toEqual(["in/own.txt"]);
});

test("any path gives files under the root or an InputError", () => {
  const { root: top } = scratchRoot({ "other.csv": "x", "root/a/b.csv": "x", "root-2/b.csv": "x" });
  const root = join(top, "root");
  symlinkSync(top, join(root, "up"));
  const part = fc.oneof(
    fc.constantFrom("..", ".", "", "*", "**", "a", "b.csv", "up", "root-2", "other.csv", "[", "\0", "{..,a}"),
    fc.string(),
  );
  const property = fc.property(fc.array(part, { maxLength: 5 }), fc.constantFrom("/", "\\"), (parts, slash) => {
    let paths: string[] = [];
    try {
      paths = found(root, parts.join(slash));
    } catch (error) {
      expect(error.name).toBe("InputError");
    }
    expect(paths.filter((path) => !path.endsWith("a/b.csv"))).toEqual([]);
  });
  fc.assert(property, { seed: 4, numRuns: 1500 });
});

test("checkFileRoot says what is wrong and how to fix it", async () => {
  const { root } = scratchRoot({ file: "x" });
  expect(await checkFileRoot({ path: root })).toBe(`The folder ${root} can be read and written.`);
  await expect(checkFileRoot({ path: join(root, "gone") })).rejects.toThrow(/does not exist\. Create or mount it/);
  await expect(checkFileRoot({ path: join(root, "file") })).rejects.toThrow(/is not a folder/);
  await expect(checkFileRoot({})).rejects.toMatchObject({
    name: "SetupError",
    message: expect.stringContaining("path: is required"),
  });
});
