/** Who started this job. In an app that is its viewer, and not the publisher whose rights it runs with. */
export function actingUser(): string {
  return process.env.WM_END_USER_EMAIL || process.env.WM_EMAIL || process.env.WM_USERNAME || "unknown";
}
