// The manual's tables of inputs, against the forms that Windmill draws. A table says in its first cell what it is of:
// "Input of `flow`, `script`", "Input of every sensor" or "Field of `resource_type`".
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { schemaAt } from "../../cli/build/flow-schema.ts";
import { resourceTypeIn, resourceTypes } from "../../cli/build/forms.ts";
import { entryScripts, flows, nameOf, PACKAGE_ROOT } from "../../cli/sources.ts";

const forms = new Map([...(await resourceTypes())].map(([name, { schema }]) => [name, schema]));
for (const { path } of [...entryScripts(), ...flows()]) forms.set(nameOf(path), await schemaAt(path));
const sensors = flows()
  .filter(({ file }) => /^sensor:/m.test(readFileSync(file, "utf8")))
  .map(({ path }) => nameOf(path));

const quoted = (cell) => [...cell.matchAll(/`([^`]+)`/g)].map(([, name]) => name);

function tablesIn(text) {
  const cellsOf = (line) => line.split(/(?<!\\)\|/).slice(1, -1);
  return (text.match(/(^\|.*\n)+/gm) ?? [])
    .map((table) => table.split("\n").map((line) => cellsOf(line).map((cell) => cell.trim())))
    .filter(([[title]]) => /^(Inputs?$|(Input|Field) of )/.test(title))
    .map(([head, , ...rows]) => ({
      owners: head[0].endsWith("every sensor") ? sensors : quoted(head[0]),
      rows: rows.slice(0, -1).map((row) => ({ names: quoted(row[0]), said: row[head.indexOf("Default")] })),
    }));
}

/** Words such as "yesterday" may stand for a default that the form leaves to the script. */
function defaultAgrees(said, { properties, required }, name) {
  const value = properties[name].default;
  const plain = said.replace(/`|(?<=\d),(?=\d{3})/g, "");
  if (required.includes(name) || plain.startsWith("required")) {
    return required.includes(name) && plain.startsWith("required");
  }
  if (value === undefined || typeof value === "object" || value === "") return true;
  return plain.startsWith(String(value)) && /^($|[,.;:]? )/.test(plain.slice(String(value).length));
}

function drift(pages) {
  const found = [];
  const listed = new Map();
  for (const [page, text] of Object.entries(pages)) {
    for (const { owners, rows } of tablesIn(text)) {
      if (owners.length === 0) found.push(`${page}: a table of inputs does not say what it is of`);
      for (const owner of owners) {
        const form = forms.get(owner);
        if (!form) {
          found.push(`${page}: there is no ${owner}`);
          continue;
        }
        listed.set(owner, [...(listed.get(owner) ?? []), ...rows.flatMap(({ names }) => names)]);
        for (const { names, said } of rows) {
          const each = names.length > 1 ? said?.split(/, | and /) : [];
          for (const [index, name] of names.entries()) {
            const own = each?.length === names.length ? each[index] : said;
            if (!form.properties[name]) found.push(`${page}: ${owner} has no ${name}`);
            else if (own !== undefined && !defaultAgrees(own, form, name)) {
              const right = form.required.includes(name) ? "required" : (form.properties[name].default ?? "optional");
              found.push(`${page}: ${name} of ${owner} is ${right}, not "${own}"`);
            }
          }
        }
      }
    }
  }
  for (const [owner, names] of listed) {
    const missing = Object.entries(forms.get(owner).properties)
      .filter(([name, property]) => !resourceTypeIn(property) && !names.includes(name))
      .map(([name]) => name);
    if (missing.length > 0) found.push(`no table of ${owner} has ${missing.join(", ")}`);
  }
  return found;
}

test("the manual's tables have every input of their forms, with its default, and no other", () => {
  const pages = ["README.md", ...readdirSync(join(PACKAGE_ROOT, "docs")).map((name) => `docs/${name}`)]
    .filter((page) => page.endsWith(".md"))
    .map((page) => [page, readFileSync(join(PACKAGE_ROOT, page), "utf8")]);
  expect(drift(Object.fromEntries(pages))).toEqual([]);
});

test("a table that has drifted is found", () => {
  const table = (owner, ...rows) => [`| ${owner} | Default |`, "|---|---|", ...rows, ""].join("\n");
  expect(
    drift({
      a: table("Field of `tw_einvoice`", "| `app_id` | none |", "| `requests_per_second` | 20 |", "| `rate` | 2 |"),
      b: table("Field of `tw_einvoice`", "| `api_key` | required |"),
      c: table("Input of `verify_everything`"),
      d: table("Input"),
    }),
  ).toEqual([
    'a: app_id of tw_einvoice is required, not "none"',
    'a: requests_per_second of tw_einvoice is 2, not "20"',
    "a: tw_einvoice has no rate",
    'b: api_key of tw_einvoice is optional, not "required"',
    "c: there is no verify_everything",
    "d: a table of inputs does not say what it is of",
    expect.stringMatching(/^no table of tw_einvoice has base_url/),
  ]);
});
