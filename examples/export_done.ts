// Ready once an export's status is "done". To make it a sensor: npx fantail sensor f/team/export_done.ts
export async function main(url: string): Promise<{ ready: boolean; saw: string; value: unknown }> {
  const response = await fetch(url, { signal: AbortSignal.timeout(20_000) });
  // A 503 counts as not yet, and a 401 fails the sensor.
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  const report = await response.json();
  return { ready: report.status === "done", saw: `the export is ${report.status}`, value: report };
}
