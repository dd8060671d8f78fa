import { demoInvoices } from "./invoices.ts";
import { demoSensors } from "./sensors.ts";

export async function demo(): Promise<void> {
  const files = await demoInvoices();
  await demoSensors();
  console.log("\nDone. The ministry and Seoul were stand-ins, and nothing is left running.");
  console.log(files);
}
