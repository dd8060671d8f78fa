// SeaweedFS as an S3 server, on loopback alone and with its telemetry off.
import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { AwsClient } from "aws4fetch";
import pMap from "p-map";
import { freePort, startServer } from "../../cli/server.ts";

const PORTS = ["master", "volume", "filer", "s3"].flatMap((part) => [`${part}.port`, `${part}.port.grpc`]);

export async function startS3(binary: string) {
  const [accessKey, secretKey] = [`id${randomUUID().slice(0, 8)}`, `secret/${randomUUID()}`];
  const ports = new Set<number>();
  while (ports.size < PORTS.length) ports.add(await freePort());
  const port = [...ports][PORTS.indexOf("s3.port")];
  const server = await startServer({
    binary,
    ready: "Start Seaweed S3 API Server",
    prepare(dir) {
      const identities = [{ name: "tests", credentials: [{ accessKey, secretKey }], actions: ["Admin"] }];
      writeFileSync(join(dir, "s3.json"), JSON.stringify({ identities }));
      const flags = {
        ...Object.fromEntries([...ports].map((number, index) => [PORTS[index], number])),
        dir,
        ip: "127.0.0.1",
        "ip.bind": "127.0.0.1",
        "master.telemetry": false,
        "master.peers": "none",
        "master.volumeSizeLimitMB": 16,
        "volume.max": 1000,
        "volume.minFreeSpace": "1MiB",
        "volume.preStopSeconds": 0,
        "filer.localSocket": join(dir, "filer.sock"),
        "filer.saveToFilerLimit": 1024,
        s3: true,
        "s3.config": join(dir, "s3.json"),
        "s3.localSocket": join(dir, "s3.sock"),
        "s3.port.iceberg": 0,
      };
      return ["server", ...Object.entries(flags).map(([name, value]) => `-${name}=${value}`)];
    },
  });

  const client = new AwsClient({ accessKeyId: accessKey, secretAccessKey: secretKey, service: "s3", retries: 3 });
  async function upload(path: string, body?: string) {
    const url = `http://127.0.0.1:${port}/${path.split("/").map(encodeURIComponent).join("/")}`;
    const response = await client.fetch(url, { method: "PUT", body });
    const said = await response.text();
    if (!response.ok) throw new Error(`PUT ${path}: ${said}`);
  }

  /** A new bucket, and the `s3` resource for it. */
  async function bucket(objects: Record<string, string> = {}) {
    const name = `b-${randomUUID().slice(0, 8)}`;
    const put = (key: string, body = "x") => onceItWorks(() => upload(`${name}/${key}`, body));
    await onceItWorks(() => upload(name));
    await pMap(Object.entries(objects), ([key, body]) => put(key, body), { concurrency: 8 });
    const place = { endPoint: "127.0.0.1", port, useSSL: false, pathStyle: true, region: "us-east-1" };
    return { put, resource: { ...place, bucket: name, accessKey, secretKey } };
  }
  return { ...server, bucket };
}

/** The server says that it is ready before its parts have found each other. */
async function onceItWorks(request: () => Promise<void>): Promise<void> {
  for (const end = Date.now() + 60_000; ; await setTimeout(50)) {
    try {
      return await request();
    } catch (error) {
      if (Date.now() > end) throw error;
    }
  }
}
