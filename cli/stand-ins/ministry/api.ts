// What the stand-in ministry knows and answers. It shares no code with fantail's client, so that it can catch its faults.
import { createHmac } from "node:crypto";

export interface KnownInvoice {
  number: string;
  /** YYYY-MM-DD */
  day: string;
  random: string;
  status?: string;
  seller?: string;
  items?: { description: string; quantity: string; unitPrice: string; amount: string | number }[];
  businessBuyer?: boolean;
  donated?: boolean;
  /** The check field of its QR code. */
  checkField?: string;
}

export interface KnownCarrier {
  barcode: string;
  code: string;
  invoices?: KnownInvoice[];
}

export interface KnownDraw {
  term: string;
  special: string;
  grand: string;
  first: string[];
}

export type Form = Record<string, string>;
export type Reply = { code: number | string } & Record<string, unknown>;

const SELLER_BAN = "12345675";
const QUERIES_PER_INVOICE = 99;
const CARRIER = ["cardType", "cardNo", "cardEncrypt", "timeStamp", "uuid"];
const INVOICE = ["type", "invNum", "generation", "invDate", "UUID"];
const CALLS: Record<string, { path: string; versions: string[]; needs: string[] }> = {
  qryInvDetail: { path: "/invapp/InvApp", versions: ["0.5", "0.6"], needs: [...INVOICE, "randomNumber"] },
  qryInvHeader: { path: "/invapp/InvApp", versions: ["0.5"], needs: INVOICE },
  QryWinningList: { path: "/invapp/InvApp", versions: ["0.2"], needs: ["invTerm", "UUID"] },
  qryCarrierAgg: { path: "/Carrier/Aggregate", versions: ["2.0"], needs: [...CARRIER, "serial", "signature"] },
  carrierInvChk: {
    path: "/invServ/InvServ",
    versions: ["0.6"],
    needs: [...CARRIER, "expTimeStamp", "startDate", "endDate", "onlyWinningInv", "page"],
  },
  carrierInvDetail: {
    path: "/invServ/InvServ",
    versions: ["0.5"],
    needs: [...CARRIER, "expTimeStamp", "invNum", "invDate"],
  },
};

export function refusal(code: number): Reply {
  return { v: "0.5", code, msg: `錯誤 ${code}` };
}

export function notIssued(form: Form): Reply {
  return { code: "200", msg: "執行成功", invNum: form.invNum, invStatus: "該筆發票並無開立" };
}

export class MinistryApi {
  /** Queries so far, by term and number. */
  readonly queries = new Map<string, number>();
  pageSize = 500;
  /** Whether a call is also taken in a version that the specification no longer lists. */
  takesOldVersions = false;
  private readonly invoices = new Map<string, KnownInvoice>();
  private readonly carriers = new Map<string, KnownCarrier>();
  private readonly draws = new Map<string, KnownDraw>();

  constructor(
    readonly appId: string,
    readonly apiKey: string,
  ) {}

  addInvoice(invoice: KnownInvoice): KnownInvoice {
    this.invoices.set(termOf(invoice.day) + invoice.number, invoice);
    return invoice;
  }

  addCarrier(carrier: KnownCarrier): KnownCarrier {
    this.carriers.set(carrier.barcode, carrier);
    return carrier;
  }

  addDraw(draw: KnownDraw): void {
    this.draws.set(draw.term, draw);
  }

  /** Counts a query that reached the service, whatever then becomes of its answer. */
  count(form: Form): void {
    if (!form.invNum || !form.invDate) return;
    const key = termOf(form.invDate) + form.invNum;
    this.queries.set(key, (this.queries.get(key) ?? 0) + 1);
  }

  answer(path: string, form: Form): Reply {
    if (form.appID !== this.appId) return refusal(998);
    const call = Object.hasOwn(CALLS, form.action ?? "") ? CALLS[form.action ?? ""] : undefined;
    if (!call || !path.endsWith(`/PB2CAPIVAN${call.path}`)) return refusal(904);
    const isKnownVersion = this.takesOldVersions || call.versions.includes(form.version ?? "");
    if (!isKnownVersion || call.needs.some((name) => !form[name])) return refusal(903);
    if (form.invNum !== undefined) {
      if (!/^[A-Z]{2}\d{8}$/.test(form.invNum) || !isDate(form.invDate)) return refusal(903);
      if ((this.queries.get(termOf(form.invDate ?? "") + form.invNum) ?? 0) > QUERIES_PER_INVOICE) return refusal(950);
    }
    if (form.action === "QryWinningList") return this.winningList(form);
    return form.cardNo ? this.aboutCarrier(form) : this.aboutInvoice(form);
  }

  private aboutInvoice(form: Form): Reply {
    const term = termOf(form.invDate ?? "");
    const wantsDetail = form.action === "qryInvDetail";
    if (form.generation !== "V2" || !["Barcode", "QRCode"].includes(form.type ?? "")) return refusal(903);
    if (wantsDetail && form.randomNumber?.length !== 4) return refusal(903);
    if (wantsDetail && form.type === "Barcode" && form.invTerm !== term) return refusal(902);
    if (wantsDetail && form.type === "QRCode" && (form.encrypt?.length !== 24 || !form.sellerID)) return refusal(903);
    const invoice = this.invoices.get(term + form.invNum);
    if (!invoice) return notIssued(form);
    if (invoice.businessBuyer) return { code: "200", msg: "執行成功", ...header(invoice, form) };
    const isForged =
      form.type === "QRCode" && (form.sellerID !== SELLER_BAN || form.encrypt !== (invoice.checkField ?? form.encrypt));
    if (isForged) return refusal(903);
    const reply = { code: "200", msg: "執行成功", ...header(invoice, form) };
    return wantsDetail && form.randomNumber === invoice.random ? { ...reply, details: details(invoice) } : reply;
  }

  private aboutCarrier(form: Form): Reply {
    const ahead = Number(form.timeStamp) - Date.now() / 1000;
    if (!(ahead >= 10 && ahead <= 180)) return refusal(951);
    if (Number(form.expTimeStamp) < Number(form.timeStamp)) return refusal(952);
    if (form.action === "qryCarrierAgg" && !this.isSigned(form)) return refusal(954);
    if (form.action === "qryCarrierAgg" && !/^\d{10}$/.test(form.serial ?? "")) return refusal(903);
    if (form.cardType !== "3J0002" || !/^\/[0-9A-Z+.-]{7}$/.test(form.cardNo ?? "")) return refusal(903);
    const carrier = this.carriers.get(form.cardNo ?? "");
    if (!carrier) return refusal(910);
    if (carrier.code !== form.cardEncrypt) return refusal(919);
    const worked = { v: form.version, code: 200, msg: "執行成功" };
    if (form.action === "qryCarrierAgg") return { ...worked, carriers: [] };
    if (form.action === "carrierInvChk") return this.carrierList(carrier, form);
    const invoice = carrier.invoices?.find(
      ({ number, day }) => number === form.invNum && compact(day) === compact(form.invDate ?? ""),
    );
    if (!invoice) return refusal(915);
    return { ...worked, ...header(invoice, form), ...(!invoice.businessBuyer && { details: details(invoice) }) };
  }

  private carrierList(carrier: KnownCarrier, form: Form): Reply {
    const [from, to, page] = [compact(form.startDate ?? ""), compact(form.endDate ?? ""), Number(form.page)];
    const taipei = new Date(Date.now() + 8 * 3_600_000);
    // Nine months in an odd month and eight in an even one, counting this one.
    const month = taipei.getUTCMonth() - (taipei.getUTCMonth() % 2 === 0 ? 8 : 7);
    const earliest = compact(new Date(Date.UTC(taipei.getUTCFullYear(), month)).toISOString().slice(0, 10));
    const isOneMonth =
      isDate(form.startDate) && isDate(form.endDate) && from.slice(0, 6) === to.slice(0, 6) && from <= to;
    if (!isOneMonth || from < earliest || !(page >= 1) || !/^[YN]$/.test(form.onlyWinningInv ?? ""))
      return refusal(903);
    const inRange = (carrier.invoices ?? []).filter(({ day }) => compact(day) >= from && compact(day) <= to);
    const rows = inRange.slice((page - 1) * this.pageSize, page * this.pageSize).map((invoice) => ({
      ...header(invoice, form),
      cardNo: carrier.barcode,
      donateMark: invoice.donated ? 1 : 0,
      invDate: { year: 0, month: 0, time: Date.parse(`${invoice.day}T00:00:00+08:00`) },
    }));
    return { v: "0.6", code: page * this.pageSize < inRange.length ? 996 : 200, msg: "執行成功", details: rows };
  }

  private winningList(form: Form): Reply {
    if (!/^\d{3}(0[2468]|1[02])$/.test(form.invTerm ?? "")) return refusal(902);
    const draw = this.draws.get(form.invTerm ?? "");
    if (!draw) return refusal(901);
    const amounts = {
      super: 1e7,
      spc: 2e6,
      first: 2e5,
      second: 4e4,
      third: 1e4,
      fourth: 4000,
      fifth: 1000,
      sixth: 200,
    };
    return {
      code: "200",
      msg: "執行成功",
      invoYm: draw.term,
      superPrizeNo: draw.special,
      spcPrizeNo: draw.grand,
      sixthPrizeNo1: "",
      ...Object.fromEntries(draw.first.map((number, index) => [`firstPrizeNo${index + 1}`, number])),
      ...Object.fromEntries(
        Object.entries(amounts).map(([tier, amount]) => [`${tier}PrizeAmt`, String(amount).padStart(7, "0")]),
      ),
    };
  }

  private isSigned({ signature, ...others }: Form): boolean {
    const text = Object.entries(others)
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map((pair) => pair.join("="))
      .join("&");
    return signature === createHmac("sha256", this.apiKey).update(text).digest("base64");
  }
}

function header(invoice: KnownInvoice, { isBuyerType }: Form): Record<string, unknown> {
  const identity = { invNum: invoice.number, invDate: compact(invoice.day) };
  const state = { invStatus: invoice.status ?? "已確認", invoiceTime: "12:34:56" };
  if (invoice.businessBuyer) return isBuyerType === "Y" ? { ...identity, ...state, buyerType: "1" } : identity;
  return {
    ...identity,
    ...state,
    ...(isBuyerType === "Y" && { buyerType: "0" }),
    invPeriod: termOf(invoice.day),
    sellerName: invoice.seller ?? "示範商行",
    sellerBan: SELLER_BAN,
    sellerAddress: "示範市示範街2號",
    buyerBan: "",
    currency: "",
    amount: String(details(invoice).reduce((sum, item) => sum + Number(item.amount), 0)),
  };
}

function details(invoice: KnownInvoice): { amount: string | number }[] {
  const items = invoice.items ?? [{ description: "烏龍茶", quantity: "2", unitPrice: "35", amount: "70" }];
  return items.map((item, index) => ({ rowNum: String(index + 1), ...item }));
}

function termOf(date: string): string {
  return `${Number(date.slice(0, 4)) - 1911}${String(Math.ceil(Number(date.slice(5, 7)) / 2) * 2).padStart(2, "0")}`;
}

function isDate(text: string | undefined): boolean {
  return /^\d{4}\/\d\d\/\d\d$/.test(text ?? "");
}

function compact(date: string): string {
  return date.replace(/\D/g, "");
}
