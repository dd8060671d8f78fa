// The console's two languages, and Taipei's time.

type Both = [english: string, chinese: string];

export const language = { isChinese: navigator.language.startsWith("zh") };

export function say(...[english, chinese]: Both): string {
  return language.isChinese ? chinese : english;
}

export function taipeiTime(time: string | Date | null | undefined): string {
  return time ? new Date(time).toLocaleString("sv", { timeZone: "Asia/Taipei" }).slice(0, 16) : "";
}

/** A status or a reason. A team's own word is shown as it is. */
export function wordFor(code: string | null | undefined): string {
  const words = WORDS.get(code ?? "");
  return words ? say(...words) : (code ?? "");
}

export function adviceFor(reason: string, english: string): string {
  const correct = "請對照發票更正資料，或退回。";
  const compare = "請核准持有發票的那一筆，並退回其他筆。";
  const requeue = "請重新查驗，或對照發票決定。";
  const chinese = new Map([
    ...["ambiguous", "future_date", "other_date"].map((code): Both => [code, correct]),
    ...["contested", "possible_duplicate"].map((code): Both => [code, compare]),
    ...["other_number", "call_budget_spent", "too_many_failures"].map((code): Both => [code, requeue]),
    ["older_copy_waits", "請先處理較早登錄的那一筆。"],
    ["undecryptable", "請退回，並請持有人重新綁定載具。"],
    ["unknown_campaign", "請以這個名稱建立活動，或退回。"],
  ]);
  return say(`${english}.`, chinese.get(reason) ?? "請核准或退回。");
}

const WORDS = new Map(
  Object.entries<Both>({
    pending: ["Pending", "待查驗"],
    approved: ["Approved", "已核准"],
    rejected: ["Rejected", "已退回"],
    needs_review: ["In review", "待人工審核"],
    bound: ["Bound", "已綁定"],
    failed: ["Failed", "失敗"],
    succeeded: ["Succeeded", "成功"],
    skipped: ["Skipped", "已略過"],
    unknown: ["Not known", "尚無法確認"],
    right: ["Right", "正確"],
    wrong: ["Wrong", "錯誤"],
    unreadable: ["Unreadable", "無法判讀"],
    carrier: ["Carrier", "載具"],
    none: ["No reason given", "未註明原因"],

    too_young: ["The seller may not have uploaded it yet", "店家可能尚未上傳"],
    not_issued: ["The ministry has no such invoice", "財政部查無此發票"],
    wrong_random_number: ["Wrong random number", "隨機碼錯誤"],
    voided: ["Voided by the seller", "發票已作廢或註銷"],
    duplicate: ["Already registered", "重複登錄"],
    out_of_period: ["Outside the campaign's days", "不在活動期間"],
    malformed: ["Not a valid number or date", "資料格式錯誤"],
    wrong_verification_code: ["Wrong verification code", "驗證碼錯誤"],
    too_many_guesses: ["Too many wrong random numbers", "隨機碼錯誤次數過多"],
    registered_late: ["Registered too late", "超過登錄期限"],
    campaign_ended: ["The campaign has ended", "活動已結束"],
    carriers_excluded: ["Carriers do not take part", "不適用載具發票"],
    wrong_seller: ["Not one of the campaign's shops", "非活動指定店家"],
    no_matching_items: ["None of the campaign's items", "沒有活動指定商品"],
    below_minimum: ["Below the minimum", "未達消費門檻"],
    over_limit: ["Over this person's cap", "超過每人上限"],
    rejected_by_hand: ["Rejected by a reviewer", "人工退回"],

    ambiguous: ["Can be read in more than one way", "資料有多種解讀"],
    future_date: ["Dated in the future", "日期在未來"],
    other_status: ["Neither valid nor void", "發票狀態不明"],
    other_number: ["The ministry gave another number", "財政部回覆的號碼不同"],
    other_date: ["The ministry has another date", "財政部的日期不同"],
    empty_details: ["No items listed", "沒有消費明細"],
    business_buyer: ["The buyer is a business", "買受人為營業人"],
    possible_duplicate: ["May be a duplicate", "可能重複"],
    older_copy_waits: ["An older record is undecided", "較早的登錄尚未決定"],
    contested: ["Claimed by someone else too", "另有他人登錄"],
    other_currency: ["Not in New Taiwan dollars", "非新臺幣"],
    unreadable_amount: ["An amount cannot be read", "金額無法判讀"],
    no_person: ["Names no person", "沒有登錄人資料"],
    unknown_campaign: ["Unknown campaign", "活動不存在"],
    undecryptable: ["Its verification code cannot be read", "驗證碼無法解密"],
    call_budget_spent: ["Its queries are used up", "查詢次數已用完"],
    too_many_failures: ["Its check keeps failing", "多次查驗失敗"],

    timeout: ["The ministry did not answer in time", "財政部回應逾時"],
    connection_failed: ["No connection to the ministry", "無法連線到財政部"],
    http_error: ["The ministry answered with an error", "財政部回應錯誤"],
    unreadable_reply: ["The ministry's reply was unreadable", "財政部的回覆無法判讀"],
    ministry_fault: ["A fault at the ministry", "財政部系統異常"],
    stamp_expired: ["The query's time stamp was refused", "查詢的時間戳記過期"],
    not_found: ["The ministry has nothing yet", "財政部尚無資料"],
    bad_parameter: ["The ministry refused a parameter", "財政部不接受查詢參數"],
    too_many_queries: ["Asked too often", "查詢次數過多"],
    rate_limited: ["The ministry asks for fewer queries", "財政部要求降低查詢頻率"],
    bad_signature: ["The ministry refused the signature", "財政部不接受簽章"],
    too_many_wrong_codes: ["Too many wrong codes today", "今日驗證碼錯誤次數過多"],
    unconfirmed_no: ["The ministry's no is to be confirmed", "財政部的否定回覆待確認"],
    unknown_code: ["An unknown reply from the ministry", "財政部回覆了未知的代碼"],
  }),
);
