import { Socket } from "node:net";

let isFixed = false;

/**
 * When the peer has just closed a socket, a write to it emits "error" on Node and only "close" on Bun 1.3.10. MongoDB's
 * driver waits for "drain" or "error" there, so a job would hang for ever after a failover. Given its "drain", the
 * driver sees the closed connection and throws its own network error.
 */
export function fixBunSockets(): void {
  if (isFixed || !process.versions.bun) return;
  isFixed = true;
  const { destroy } = Socket.prototype;
  Socket.prototype.destroy = function (this: Socket, ...args: Parameters<typeof destroy>): Socket {
    if (this.listenerCount("drain") > 0) process.nextTick(() => this.emit("drain"));
    return destroy.apply(this, args);
  };
}
