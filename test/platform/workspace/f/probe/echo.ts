export async function main(value: unknown, fail: boolean = false, seconds: number = 0) {
  await new Promise((resolve) => setTimeout(resolve, seconds * 1000));
  console.log(`echo ${JSON.stringify(value)}`);
  if (fail) throw Object.assign(new Error(`failed on ${value}`), { name: "ProbeError" });
  return value;
}
