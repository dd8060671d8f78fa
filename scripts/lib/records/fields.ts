// Where each of a record's fields is stored. A team whose collection has another shape maps them in invoice_store.
import type { Document } from "mongodb";

export const DEFAULT_PATHS = {
  inv_num: "data.invNum",
  inv_date: "data.invDate",
  random_number: "data.random_number",
  card_no: "data.card_no",
  card_encrypt: "data.card_encrypt",
  status: "data.gov.status",
  reason: "data.gov.reason",
  message: "data.gov.error_msg",
  gov_status: "data.gov.gov_status",
  created: "created_timestamp",
  updated: "updated_timestamp",
  name: "data.name",
  email: "data.email",
  phone: "data.phone",
  user_id: "data.userId",
  campaign: "data.campaign",
  tag: "tag",
};

export type Field = keyof typeof DEFAULT_PATHS;
export type Paths = Record<Field, string>;
export type Values = Partial<Record<Field, unknown>>;

export const FIELDS = Object.keys(DEFAULT_PATHS) as Field[];

export function pathsOf(mapped: Partial<Paths> = {}): Paths {
  return Object.fromEntries(FIELDS.map((field) => [field, mapped[field] ?? DEFAULT_PATHS[field]])) as Paths;
}

/** Why these paths cannot be used, if they cannot. Two fields in one place would have a verdict overwrite a value. */
export function problemWith(paths: Paths): string | undefined {
  for (const field of FIELDS) {
    const path = paths[field];
    if (path === "" && field === "tag") continue;
    if (!/^[^.$\0\s][^.\0]*(\.[^.$\0][^.\0]*){0,19}$/.test(path) || /(^|\.)(\d+|__proto__)(\.|$)/.test(path)) {
      return `${field} must be a dotted path through objects, such as ${DEFAULT_PATHS[field]}`;
    }
    if (/^(fantail|_id)(\.|$)/.test(path)) return `${field} must not be under fantail or _id`;
    const other = FIELDS.find((each) => each !== field && `${paths[each]}.`.startsWith(`${path}.`));
    if (other) return `${field} (${path}) and ${other} (${paths[other]}) must be stored apart`;
  }
  return undefined;
}

/** The values as a document. `wrap` may change each object on the way, which it gets with its dotted path. */
export function nested(
  paths: Paths,
  values: Values,
  wrap: (object: Document, path: string) => Document = (object) => object,
): Document {
  const build = (entries: [string[], unknown][], prefix: string): Document => {
    const object: Document = {};
    for (const [[key = "", ...rest], value] of entries) {
      if (Object.hasOwn(object, key)) continue;
      const below = (): [string[], unknown][] =>
        entries.filter(([names]) => names[0] === key).map(([names, each]) => [names.slice(1), each]);
      object[key] = rest.length === 0 ? value : wrap(build(below(), `${prefix}${key}.`), prefix + key);
    }
    return object;
  };
  const given = (Object.keys(values) as Field[]).filter((field) => values[field] !== undefined && paths[field] !== "");
  return build(
    given.map((field) => [paths[field].split("."), values[field]]),
    "",
  );
}
