// Everything that the console can run. The build makes the app's policy from this table, and the server enforces it.

/** `inputs` are those that an operator may give, and `resources` those that are fixed. No other input can be set. */
export const CALLS = {
  overview: { script: "console/read_overview", resources: ["invoice_store"], inputs: [] },
  report: { script: "campaigns/write_report", resources: ["invoice_store", "tw_einvoice"], inputs: ["campaign"] },
  list: {
    script: "review/fetch_for_review",
    resources: ["invoice_store"],
    inputs: ["campaign", "reason", "limit", "offset"],
  },
  decide: {
    script: "review/decide_by_hand",
    resources: ["invoice_store"],
    inputs: ["action", "ids", "note"],
    fixed: { only_in_review: true },
  },
  correct: {
    script: "review/decide_by_hand",
    resources: ["invoice_store", "tw_einvoice"],
    inputs: ["action", "ids", "note", "inv_num", "inv_date", "random_number"],
    fixed: { only_in_review: true },
  },
  find: {
    script: "people/look_up_records",
    resources: ["invoice_store"],
    inputs: ["inv_num", "user_id", "phone", "email"],
  },
  close: {
    script: "campaigns/freeze_tickets",
    resources: ["invoice_store", "file_root"],
    inputs: [
      "campaign",
      "round",
      "prizes",
      "alternates",
      "seed_source",
      "registered_from",
      "registered_to",
      "repeat_winners",
      "leave_undecided",
      "dry_run",
    ],
  },
  draw: {
    script: "campaigns/pick_winners",
    resources: ["invoice_store", "file_root"],
    inputs: ["campaign", "round", "seed"],
  },
} as const;
