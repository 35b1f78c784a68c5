// Serves the built site from a sub-path with no special headers, and opens it in Chromium.

import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import puppeteer from "puppeteer-core";

const BASE = "/some/sub/path/";
const DIST = join(import.meta.dirname, "../../dist");

/** @type {Record<string, string>} */
const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".wasm": "application/wasm",
  ".svg": "image/svg+xml",
};

async function serve() {
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url ?? "", "http://localhost");
    const name = pathname.slice(BASE.length) || "index.html";
    const body = pathname.startsWith(BASE) && (await readFile(join(DIST, name)).catch(() => null));
    response.writeHead(body ? 200 : 404, { "Content-Type": TYPES[extname(name)] ?? "application/octet-stream" });
    response.end(body || "");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server;
}

export async function launch() {
  const server = await serve();
  const flags = JSON.parse(await readFile(join(import.meta.dirname, "chromium-flags.json"), "utf8"));
  const browser = await puppeteer.launch({
    executablePath: process.env.CHROMIUM,
    // Chromium will not start as root with its sandbox on.
    args: process.getuid?.() === 0 ? [...flags, "--no-sandbox"] : flags,
    // A large dump takes longer than one call is given otherwise.
    protocolTimeout: 900_000,
    defaultViewport: { width: 1280, height: 720 },
  });
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  const close = async () => {
    await browser.close();
    server.close();
  };
  return { browser, url: `http://127.0.0.1:${port}${BASE}`, close };
}

/**
 * Chooses files in the page's picker.
 * @param {import("puppeteer-core").Page} page
 * @param {string[]} paths
 */
export async function choose(page, ...paths) {
  await (await page.waitForSelector("input[type=file]"))?.uploadFile(...paths);
}

/**
 * Waits until the page has set a mark so many times, and gives the time of the last.
 * @param {import("puppeteer-core").Page} page
 * @param {"histogram" | "retained" | "opened"} name
 * @returns {Promise<number>}
 */
export function marked(page, name, times = 1) {
  return page.evaluate(
    (name, times) =>
      new Promise((resolve) => {
        const check = () => {
          const mark = performance.getEntriesByName(name)[times - 1];
          if (mark) resolve(mark.startTime);
        };
        new PerformanceObserver(check).observe({ type: "mark" });
        check();
      }),
    `heapglass:${name}`,
    times,
  );
}
