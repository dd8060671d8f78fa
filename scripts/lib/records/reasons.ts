const BEING_CHECKED = "財政部系統暫時無法回覆，將自動重新查詢。";
const WITH_A_PERSON = "這筆資料需要人工確認，請耐心等候。";

/** Every reason code, with what it means to the team and the sentence that the shopper reads. */
export const REASONS = {
  too_young: ["The seller may not have uploaded it yet", "店家上傳發票需要約兩天，屆時將自動查詢。"],
  not_issued: ["The ministry has no such invoice", "財政部查無此發票，請確認發票號碼與日期。"],
  wrong_random_number: ["The random number is not this invoice's", "隨機碼不正確，請確認發票上的四碼隨機碼。"],
  voided: ["The seller voided or cancelled it", "此發票已作廢或註銷。"],
  duplicate: ["Another record holds this invoice's approval", "此發票已經登錄過。"],
  out_of_period: ["Dated outside the campaign", "發票日期不在活動期間內。"],
  malformed: ["The stored values cannot be an invoice or a carrier", "資料格式不正確，請確認後重新填寫。"],
  wrong_verification_code: ["The verification code is wrong, or was changed", "手機條碼或驗證碼不正確。"],
  too_many_guesses: ["This person has tried five wrong random numbers for it", "隨機碼錯誤次數過多，請聯絡活動客服。"],
  registered_late: ["Registered after the campaign closed", "已超過活動的登錄期限。"],
  wrong_seller: ["Not from one of the campaign's shops", "這張發票不是由活動指定的店家開立。"],
  no_matching_items: ["It lists none of the campaign's items", "發票上沒有活動指定的商品。"],
  below_minimum: ["Below the campaign's minimum", "未達活動的消費門檻。"],
  over_limit: ["This person has reached the campaign's cap", "已達活動的登錄上限。"],
  carriers_excluded: ["The campaign no longer takes carriers' invoices", "本活動不適用載具發票。"],
  campaign_ended: ["The campaign was purged before this record was decided", "活動已結束。"],
  rejected_by_hand: ["A person turned it down", "經人工審核，這筆資料未通過。"],

  ambiguous: ["A stored value can be read in more than one way", WITH_A_PERSON],
  future_date: ["Dated in the future", WITH_A_PERSON],
  other_status: ["The ministry gives a status that is neither valid nor void", WITH_A_PERSON],
  other_number: ["The ministry answered about another number", WITH_A_PERSON],
  other_date: ["The ministry has another date for it", WITH_A_PERSON],
  empty_details: ["The ministry confirms it, but lists no items", WITH_A_PERSON],
  business_buyer: ["The buyer is a business", WITH_A_PERSON],
  possible_duplicate: ["An approved record has this number and a date that cannot be read", WITH_A_PERSON],
  older_copy_waits: ["An older record of the same invoice is still undecided", WITH_A_PERSON],
  contested: [
    "A person rejected another record of this invoice, or someone else has it in another campaign",
    WITH_A_PERSON,
  ],
  other_currency: ["Its amounts are not in New Taiwan dollars", WITH_A_PERSON],
  unreadable_amount: ["An amount or quantity that a rule needs is not a number", WITH_A_PERSON],
  no_person: ["The campaign has a cap for each person, and this record names none", WITH_A_PERSON],
  unknown_campaign: ["No campaign is saved under this record's campaign name", WITH_A_PERSON],
  undecryptable: ["Its verification code does not decrypt, although others do", WITH_A_PERSON],
  call_budget_spent: ["The calls that this invoice may cost are spent", WITH_A_PERSON],
  too_many_failures: ["Its check failed 30 times while others worked", WITH_A_PERSON],

  timeout: ["The ministry did not answer in time", BEING_CHECKED],
  connection_failed: ["The connection to the ministry failed", BEING_CHECKED],
  http_error: ["The ministry answered with an HTTP error", BEING_CHECKED],
  unreadable_reply: ["The reply was not the API's", BEING_CHECKED],
  ministry_fault: ["The ministry reported a fault of its own", BEING_CHECKED],
  stamp_expired: ["The ministry found the call's time stamp out of date", BEING_CHECKED],
  not_found: ["The ministry has nothing for it yet", BEING_CHECKED],
  bad_parameter: ["The ministry refused a parameter", BEING_CHECKED],
  too_many_queries: ["The ministry says that it was asked too often", BEING_CHECKED],
  rate_limited: ["The ministry keeps asking for fewer calls", BEING_CHECKED],
  bad_signature: ["The ministry refused the signature", BEING_CHECKED],
  too_many_wrong_codes: [
    "This barcode has had ten wrong codes within a day",
    "此手機條碼的驗證碼錯誤次數過多，將於一天內自動重新查詢。",
  ],
  unconfirmed_no: ["The ministry said no to too many in a row to be believed", BEING_CHECKED],
  unknown_code: ["The ministry answered with a code that is not in its specification", BEING_CHECKED],
} as const satisfies Record<string, readonly [meaning: string, forShopper: string]>;

/** Why a reviewer's action left a record as it was. */
const PASSED_OVER = {
  changed_since: "Someone has changed its status since",
  not_in_review: "It is not in review, so it can be approved only by its id",
  already_decided: "It has this decision already",
  needs_correction: "Its number or date has no single reading: give the right inv_num or inv_date",
};

export type PassedOver = keyof typeof PASSED_OVER;
export type Reason = keyof typeof REASONS;

function isReason(code: unknown): code is Reason {
  return typeof code === "string" && Object.hasOwn(REASONS, code);
}

export function meaningOf(code: unknown): string {
  if (isReason(code)) return REASONS[code][0];
  return typeof code === "string" && Object.hasOwn(PASSED_OVER, code) ? PASSED_OVER[code as PassedOver] : "";
}

export function sentenceForShopper(code: unknown): string {
  return isReason(code) ? REASONS[code][1] : "";
}
