// A chat service's incoming webhook, for alerts.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";

export async function startChat() {
  const server = createServer(async (request, response) => {
    const { text } = await json(request);
    if (chat.status === 200) chat.texts.push(text);
    response.writeHead(chat.status).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const alert_url = `http://127.0.0.1:${server.address().port}/hooks/${randomUUID()}`;
  const chat = { texts: [], status: 200, alert_url, resources: { "f/fantail/settings": { alert_url } } };
  return chat;
}
