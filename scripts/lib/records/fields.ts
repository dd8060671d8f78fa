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

/** One key of a document: it holds a field, or an object with more keys. */
interface Branch {
  key: string;
  path: string;
  field?: Field;
  below: Branch[];
}

// An import makes a million documents of one shape.
const trees = new WeakMap<Paths, Branch[]>();

function treeOf(paths: Paths): Branch[] {
  const root: Branch = { key: "", path: "", below: [] };
  for (const field of FIELDS.filter((each) => paths[each] !== "")) {
    let parent = root;
    for (const key of paths[field].split(".")) {
      const known = parent.below.find((branch) => branch.key === key);
      const branch = known ?? { key, path: parent.path ? `${parent.path}.${key}` : key, below: [] };
      if (!known) parent.below.push(branch);
      parent = branch;
    }
    parent.field = field;
  }
  trees.set(paths, root.below);
  return root.below;
}

type Wrap = (object: Document, path: string) => Document;

/** The values as a document. `wrap` may change each object on the way, which it gets with its dotted path. */
export function nested(paths: Paths, values: Values, wrap?: Wrap): Document {
  return objectOf(trees.get(paths) ?? treeOf(paths), values, wrap) ?? {};
}

function objectOf(branches: Branch[], values: Values, wrap?: Wrap): Document | undefined {
  let object: Document | undefined;
  for (const { key, path, field, below } of branches) {
    const value = field ? values[field] : objectOf(below, values, wrap);
    if (value === undefined) continue;
    object ??= {};
    object[key] = field || !wrap ? value : wrap(value as Document, path);
  }
  return object;
}
