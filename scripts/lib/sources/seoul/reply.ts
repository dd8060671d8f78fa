// Reads the many envelopes of Seoul's API. The code decides, never the message.

export type Row = Record<string, unknown>;

export type Reply =
  | { kind: "rows"; rows: Row[]; total: number | undefined }
  | { kind: "refused" | "quota" | "fault"; code: string | undefined; message: string };

const REFUSALS = /^(INFO-100|ERROR-(300|301|310|33[1-6]))$/;

export function readReply(body: string): Reply {
  const json = parsed(body);
  // The part with the result is the whole reply, or sits under a key that is seldom the service's name.
  const parts = isRow(json) ? [json, ...Object.values(json).filter(isRow)] : [];
  const part = parts.find((candidate) => codeIn(candidate) !== undefined);
  const code = part ? codeIn(part) : json === undefined ? tagIn(body, "CODE") : undefined;
  const message = (part ? fieldIn(part, "MESSAGE") : tagIn(body, "MESSAGE")) ?? "";

  if (code === "INFO-200") return { kind: "rows", rows: [], total: undefined };
  if (code !== "INFO-000") {
    return { kind: code === "ERROR-337" ? "quota" : REFUSALS.test(code ?? "") ? "refused" : "fault", code, message };
  }
  const data = part && isRow(json) ? dataIn(part, json) : undefined;
  // The citydata services send one record, and their total counts something else.
  if (isRow(data) && Object.keys(data).length > 0)
    return { kind: "rows", rows: [{ ...labelsIn(part), ...data }], total: undefined };
  const rows = isRow(data) ? [] : data;
  if (!Array.isArray(rows) || !rows.every(isRow)) return { kind: "fault", code: undefined, message };
  const total = String(part?.list_total_count ?? part?.total);
  return { kind: "rows", rows, total: /^\d+(\.0+)?$/.test(total) ? Number(total) : undefined };
}

/** Numbers are kept as they were written: 1.50, or an id too long for a double. */
function parsed(body: string): unknown {
  try {
    return JSON.parse(body, (_, value, context?: { source?: string }) =>
      typeof value === "number" ? (context?.source ?? String(value)) : value,
    );
  } catch {
    return undefined;
  }
}

function isRow(value: unknown): value is Row {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function codeIn(part: Row): string | undefined {
  const code = fieldIn(part, "CODE");
  return code && /^(INFO|ERROR)-\d+$/.test(code) ? code : undefined;
}

function fieldIn(part: Row, name: "CODE" | "MESSAGE"): string | undefined {
  const result = isRow(part.RESULT) ? part.RESULT : part;
  const value =
    result[name] ??
    result[`RESULT.${name}`] ??
    result[name.toLowerCase()] ??
    result[name === "CODE" ? "resultCode" : "resultMsg"];
  return typeof value === "string" ? value.trim() : undefined;
}

function tagIn(xml: string, tag: string): string | undefined {
  return new RegExp(`<${tag}>(?:<!\\[CDATA\\[)?([^<\\]]*)`).exec(xml)?.[1]?.trim();
}

/** Most services have `row`. The citydata and subway ones keep their data beside the result, under a name of their own. */
function dataIn(part: Row, reply: Row): unknown {
  const beside = Object.values(reply).find(
    (value) => typeof value === "object" && value !== null && value !== part && value !== part.RESULT,
  );
  return part.row ?? beside ?? [];
}

/** citydata_cmrcl names the area beside its record. */
function labelsIn(part: Row = {}): Row {
  return Object.fromEntries(Object.entries(part).filter(([name]) => name.startsWith("AREA_")));
}
