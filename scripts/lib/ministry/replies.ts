// The shapes of the API's replies. One that does not fit says nothing about the invoice.
import * as z from "zod";

/** Amounts come as text or as numbers, and may be decimal or negative. They are kept as text, which is exact. */
const amount = z.union([z.string(), z.number().transform(String)]);
const word = z.string().nullish();

const item = z.object({
  description: word,
  quantity: amount.nullish(),
  unitPrice: amount.nullish(),
  amount,
});

export const invoiceReply = z.object({
  invNum: z.string(),
  invDate: amount.nullish(),
  invStatus: amount.nullish(),
  invoiceTime: word,
  sellerName: word,
  sellerBan: amount.nullish(),
  sellerAddress: word,
  buyerBan: amount.nullish(),
  /** 1 for a business, of whose invoice little else is told, and 0 for a consumer. */
  buyerType: amount.nullish(),
  currency: word,
  amount: amount.nullish(),
  details: z.array(item).nullish(),
});

export const carrierAggregate = z.object({ cardNo: word, carriers: z.array(z.unknown()).nullish() });

const carrierHeader = invoiceReply.omit({ details: true }).extend({
  // Its year and month count from bases that vary, so only the moment can be trusted.
  invDate: z.object({ time: z.coerce.number().min(Date.UTC(2000, 0)).max(Date.UTC(2200, 0)) }),
  donateMark: z.union([z.string(), z.number(), z.boolean()]).nullish(),
});

export const carrierList = z.object({ details: z.array(carrierHeader) });

const prizeNumber = z.string().regex(/^\d{8}$/);
const prizeAmount = amount.transform(Number).pipe(z.number().int().positive());

export const winningList = z.looseObject({
  invoYm: amount,
  superPrizeNo: prizeNumber,
  spcPrizeNo: prizeNumber,
  firstPrizeNo1: prizeNumber,
  superPrizeAmt: prizeAmount,
  spcPrizeAmt: prizeAmount,
  firstPrizeAmt: prizeAmount,
  secondPrizeAmt: prizeAmount,
  thirdPrizeAmt: prizeAmount,
  fourthPrizeAmt: prizeAmount,
  fifthPrizeAmt: prizeAmount,
  sixthPrizeAmt: prizeAmount,
});

export type Item = z.output<typeof item>;
export type InvoiceReply = z.output<typeof invoiceReply>;
export type CarrierHeader = z.output<typeof carrierHeader>;
export type WinningList = z.output<typeof winningList>;

/** Whether an invoice's status says that the seller voided or cancelled it. */
export function isVoidStatus(invStatus: string): boolean {
  return /作廢|註銷/.test(invStatus);
}
