// Record ids as text, so that they pass through Windmill's JSON whatever their BSON type.
import { BSON, ObjectId } from "mongodb";
import { InputError } from "../platform/errors.ts";

const OBJECT_ID = /^[0-9a-f]{24}$/i;
/** Text that would be read back as something else, or that Windmill would take for a reference. */
const NEEDS_QUOTES = /^[{"$]|^-?\d+$|^\s|\s$|^$/;

export function idText(id: unknown): string {
  if (id instanceof ObjectId) return id.toHexString();
  if (typeof id === "string" && !OBJECT_ID.test(id) && !NEEDS_QUOTES.test(id)) return id;
  return BSON.EJSON.stringify(id, { relaxed: Number.isSafeInteger(id) });
}

export function idOf(text: string): ObjectId {
  if (OBJECT_ID.test(text)) return ObjectId.createFromHexString(text);
  if (!/^[{"]|^-?\d+$/.test(text)) return text as unknown as ObjectId;
  try {
    // Through BSON, so that a number has the type that the driver reads it as.
    const { id } = BSON.deserialize(BSON.serialize({ id: BSON.EJSON.parse(text, { relaxed: false }) }), {
      bsonRegExp: true,
    });
    const isPlain = typeof id === "object" && Object.getPrototypeOf(id) === Object.prototype;
    const isOperator = id?._bsontype === "BSONRegExp" || (isPlain && Object.keys(id).some((key) => key[0] === "$"));
    if (!isOperator) return id;
  } catch {}
  throw new InputError("id", "is not a record's id");
}

/** A person who types an id does not say whether it is stored as text. */
export function typedIds(text: string): ObjectId[] {
  return [idOf(text), text as unknown as ObjectId];
}
