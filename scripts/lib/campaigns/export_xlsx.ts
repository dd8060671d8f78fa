// Writes rows as an Excel workbook (ECMA-376), a batch at a time. Every cell is a number or text, so none is a formula.
import { constants, deflateRawSync } from "node:zlib";
import { Zip, ZipPassThrough } from "fflate";
import type { Batches, Value } from "./export_csv.ts";

export interface Column {
  name: string;
  /** In characters. */
  width: number;
}

/** Excel's limits. Further rows go on another sheet, and longer text is cut. */
const [ROWS_IN_SHEET, LONGEST_TEXT] = [1_048_576, 32_767];

const OFFICE = "http://schemas.openxmlformats.org";
const SPREADSHEET = `xmlns="${OFFICE}/spreadsheetml/2006/main"`;
const RELATIONS = `${OFFICE}/officeDocument/2006/relationships`;
const PART_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml";
const XML = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n';
const SHEET_END = "</sheetData></worksheet>";
/** What XML cannot hold as it is, and text that Excel would take for its own escape. */
const ESCAPED = /[&<>]|_(?=x[\dA-Fa-f]{4}_)|[^\t\n\x20-\ufffd]/g;

/** The runtime's zlib is several times as fast as fflate's own. Flushed pieces join into one stream. */
class DeflatedPart extends ZipPassThrough {
  override compression = 8;

  protected override process(bytes: Uint8Array, isLast: boolean): void {
    const finishFlush = isLast ? constants.Z_FINISH : constants.Z_SYNC_FLUSH;
    this.ondata(null, deflateRawSync(bytes, { level: 2, finishFlush }), isLast);
  }
}

export async function* xlsxOf(
  columns: Column[],
  batches: Batches,
  rowsInSheet: number = ROWS_IN_SHEET,
): AsyncIterable<Uint8Array> {
  const zipped: Uint8Array[] = [];
  const zip = new Zip((error, bytes) => {
    if (error) throw error;
    zipped.push(bytes);
  });
  const addPart = (name: string): ((text: string, isLast?: boolean) => void) => {
    const part = new DeflatedPart(name);
    zip.add(part);
    return (text, isLast) => part.push(Buffer.from(text), isLast);
  };

  let [sheets, rows] = [1, 1];
  let write = addPart(`xl/${sheetPath(sheets)}`);
  write(sheetStart(columns));
  for await (const batch of batches) {
    let xml = "";
    for (const row of batch) {
      if (rows === rowsInSheet) {
        write(xml + SHEET_END, true);
        write = addPart(`xl/${sheetPath(++sheets)}`);
        [xml, rows] = [sheetStart(columns), 1];
      }
      xml += rowXml(row, ++rows);
    }
    write(xml);
    yield* zipped.splice(0);
  }
  write(SHEET_END, true);
  for (const [name, xml] of Object.entries(workbookParts(sheets))) addPart(name)(XML + xml, true);
  zip.end();
  yield* zipped;
}

function sheetPath(number: number): string {
  return `worksheets/sheet${number}.xml`;
}

function sheetStart(columns: Column[]): string {
  const frozen = '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>';
  const widths = columns.map(
    ({ width }, at) => `<col min="${at + 1}" max="${at + 1}" width="${width}" customWidth="1"/>`,
  );
  const names = columns.map(({ name }) => name);
  return (
    `${XML}<worksheet ${SPREADSHEET}><sheetViews><sheetView workbookViewId="0">${frozen}</sheetView></sheetViews>` +
    `<cols>${widths.join("")}</cols><sheetData>${rowXml(names, 1)}`
  );
}

/** Cells may go without an address, but some readers need one. There are at most 26 columns. */
function rowXml(values: Value[], number: number): string {
  let xml = `<row r="${number}">`;
  values.forEach((value, column) => {
    const cell = `<c r="${String.fromCharCode(65 + column)}${number}"`;
    if (typeof value === "number") xml += `${cell}><v>${value}</v></c>`;
    else if (value) xml += `${cell} t="inlineStr"><is>${textXml(value.slice(0, LONGEST_TEXT))}</is></c>`;
  });
  return `${xml}</row>`;
}

function textXml(text: string): string {
  const escaped = text.replace(ESCAPED, (mark) => {
    const code = mark.charCodeAt(0);
    return "&<>\r".includes(mark) ? `&#${code};` : `_x${code.toString(16).toUpperCase().padStart(4, "0")}_`;
  });
  return `<t${text.trim() === text ? "" : ' xml:space="preserve"'}>${escaped}</t>`;
}

function workbookParts(sheets: number): Record<string, string> {
  const each = (xml: (number: number) => string): string =>
    Array.from({ length: sheets }, (_, at) => xml(at + 1)).join("");
  const relations = (xml: string): string =>
    `<Relationships xmlns="${OFFICE}/package/2006/relationships">${xml}</Relationships>`;
  const relation = (number: number, type: string, target: string): string =>
    `<Relationship Id="rId${number}" Type="${RELATIONS}/${type}" Target="${target}"/>`;
  const typed = (part: string, type: string): string =>
    `<Override PartName="/xl/${part}" ContentType="${PART_TYPE}.${type}+xml"/>`;
  return {
    "[Content_Types].xml":
      `<Types xmlns="${OFFICE}/package/2006/content-types"><Default Extension="xml" ContentType="application/xml"/>` +
      '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>' +
      `${typed("workbook.xml", "sheet.main")}${each((n) => typed(sheetPath(n), "worksheet"))}</Types>`,
    "_rels/.rels": relations(relation(1, "officeDocument", "xl/workbook.xml")),
    "xl/workbook.xml":
      `<workbook ${SPREADSHEET} xmlns:r="${RELATIONS}"><bookViews><workbookView/></bookViews>` +
      `<sheets>${each((n) => `<sheet name="Sheet${n}" sheetId="${n}" r:id="rId${n}"/>`)}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": relations(each((n) => relation(n, "worksheet", sheetPath(n)))),
  };
}
