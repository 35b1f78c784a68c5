// Starts `heapglass serve`, whose program is named by HEAPGLASS. With SERVED set, every test's files are opened so.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";

export const isServed = Boolean(process.env.SERVED);

/** @type {import("node:child_process").ChildProcess[]} */
const servers = [];
export function stopServers() {
  for (const server of servers.splice(0)) server.kill();
}

/**
 * @param {string[]} paths
 */
export async function serveNatively(paths) {
  const flags = ["--port", "0", "--site", join(import.meta.dirname, "../../dist")];
  const server = spawn(process.env.HEAPGLASS ?? "", ["serve", ...paths, ...flags], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  servers.push(server);
  const failed = once(server, "exit").then(() => [null]);
  const [url] = await Promise.race([once(createInterface(server.stdout), "line"), failed]);
  if (!url) throw new Error("the server did not start");
  return { url: /** @type {string} */ (url), server };
}
