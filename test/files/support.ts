import * as z from "zod";
import { readInput } from "../../scripts/lib/platform/input.ts";
import { timeOf } from "../../scripts/lib/platform/time.ts";
import { checkFiles } from "../../scripts/lib/sources/files/check.ts";
import { readyInputs } from "../../scripts/lib/sources/files/inputs.ts";

/** One poke, in this process, of a run for 17 June 2024. */
export function poke(storage, question) {
  const input = readInput(z.object({ path: z.string(), ...readyInputs }), { stable_for: 0.001, ...question });
  return checkFiles(storage, input, { time: timeOf("2024-06-17", "UTC"), limit: 60, now: Date.now });
}

/** The files that a poke hands on, or else what it saw. */
export async function outcome(storage, question) {
  const { ready, value, saw } = await poke(storage, question);
  return ready ? value.files.map(({ path }) => path) : saw.slice(question.path.replace(/\/$/, "").length + 1);
}

const UNFINISHED = [
  "a.csv.filepart",
  ".DS_Store",
  "x.TMP",
  "_temporary/0/part-0",
  "~$a.xlsx",
  "Thumbs.db",
  "desktop.ini",
];
const MORE = ["b.crdownload", "c.part", ".a.csv.Xy12Zw", "d.csv._COPYING_", "_started_1", "_SUCCESS"];

/** What is stored (a name that ends in ! is an empty file), what is asked, and the outcome: alike in every storage. */
export const READY_CASES = [
  [[...UNFINISHED, ...MORE].map((name) => `in/${name}`), { path: "in" }, "is not there"],
  [["in/x.tmp", "in/.y.tmp", "in/_temporary/z.tmp"], { path: "in/**/*.tmp" }, ["in/x.tmp"]],
  [[".staging/a.csv", ".staging/.DS_Store"], { path: ".staging/" }, [".staging/a.csv"]],
  [["in/.env", "in/x.tmp"], { path: "in", ignore: [] }, ["in/.env", "in/x.tmp"]],
  [["in/a", "in/b.log", "in/c.tmp", "in/old/d"], { path: "in", ignore: ["@usual", "*.log", "old/**"] }, ["in/a"]],
  [["out/_SUCCESS!"], { path: "out/_SUCCESS" }, ["out/_SUCCESS"]],
  [["out/a.done!"], { path: "out/*.done" }, ["out/a.done"]],
  [["a.csv!"], { path: "a.csv" }, "is empty"],
  [["a.csv!"], { path: "a.csv", stable_for: 0 }, ["a.csv"]],
  [["a.csv.bak", "ab/c"], { path: "a" }, "is not there"],
  [["a.csv", "b.tsv", "c.txt", "in/d.csv"], { path: "*.{csv,tsv}" }, ["a.csv", "b.tsv"]],
  [["in/a.csv"], { path: "in/*/" }, "is not there"],
  [["in/a.csv", "in/deep/er/b.csv"], { path: "in/*/" }, ["in/deep/er/b.csv"]],
  [["a", "b", "c!"], { path: "*", min_count: 3 }, "has 2 of 3 files"],
  [["out/a", "_SUCCESS!", "out/sub/_SUCCESS!"], { path: "out", marker: "_SUCCESS" }, "has no marker _SUCCESS yet"],
  [["out/a", "out/READY"], { path: "out", marker: "READY" }, ["out/a"]],
  [["in/a.csv", "in/20240617.ok!"], { path: "in/a.csv", marker: "{yyyymmdd}.ok" }, ["in/a.csv"]],
  [["in/sales1.csv", "in/_SUCCESS!"], { path: "in/sales*.csv", marker: "_SUCCESS" }, ["in/sales1.csv"]],
  [["out/k=1/a.pq", "out/_SUCCESS!"], { path: "out/**/*.pq", marker: "_SUCCESS" }, ["out/k=1/a.pq"]],
  [["k1/a", "k1/_SUCCESS!", "k2/a"], { path: "k*/a", marker: "_SUCCESS" }, "has no marker _SUCCESS yet"],
  [["k1/a", "k1/_SUCCESS!", "k2/a", "k2/_SUCCESS!"], { path: "k*/a", marker: "_SUCCESS" }, ["k1/a", "k2/a"]],
  [["out/_SUCCESS!"], { path: "out", marker: "_SUCCESS", min_count: 0 }, []],
  [["out/_SUCCESS!"], { path: "out/20240617/", marker: "_SUCCESS", min_count: 0 }, "has no marker _SUCCESS yet"],
  [["_SUCCESS!", "out2/_SUCCESS!"], { path: "out", marker: "_SUCCESS", min_count: 0 }, "has no marker _SUCCESS yet"],
  [["out/_SUCCESS!"], { path: "out/*.csv", marker: "_SUCCESS", min_count: 0 }, []],
  [["k1/_SUCCESS!"], { path: "k*/a", marker: "_SUCCESS", min_count: 0 }, []],
  [["x.done!"], { path: "x.{done,flag}" }, ["x.done"]],
  [["x.csv!", "x.done!"], { path: "x.{csv,done}" }, ["x.done"]],
  [["R&D +1 (100%)/<a>.csv"], { path: "R&D +1 (100%)/*.csv" }, ["R&D +1 (100%)/<a>.csv"]],
  [["대여소/대여소.csv".normalize("NFD")], { path: "대여소/대여소.csv" }, ["대여소/대여소.csv".normalize("NFD")]],
  [["대여소 1.csv".normalize("NFD")], { path: "대여소*.csv" }, ["대여소 1.csv".normalize("NFD")]],
  [["{a1}.csv"], { path: "{a1}.csv" }, ["{a1}.csv"]],
];

export const contentsOf = (names) =>
  Object.fromEntries(names.map((name) => (name.endsWith("!") ? [name.slice(0, -1), ""] : [name, "x"])));

/** A team's flow for one file. It tells `url` of each run, and fails if the answer is not 2xx. */
export const READER = {
  "f/team/tell.ts": `export async function main(path: string, url?: string) {
    if (url && !(await fetch(url, { method: "POST", body: path })).ok) throw new Error("refused");
  }`,
  "f/team/read.flow/flow.yaml": `summary: Read a file
value:
  modules:
    - id: tell
      value:
        type: script
        path: f/team/tell
        input_transforms:
          path: { type: javascript, expr: flow_input.path }
          url: { type: javascript, expr: flow_input.url }
`,
};
