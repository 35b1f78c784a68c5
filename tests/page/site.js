// Serves the site's archive from a sub-path with no special headers, and opens it in the browser that BROWSER names.

import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { unzipSync } from "fflate";
import puppeteer from "puppeteer-core";
import { isServed, serveNatively } from "./served.js";
import { launchWebKit } from "./webkit.js";

export const isFirefox = process.env.BROWSER === "Firefox";

const BASE = "/some/sub/path/";
const ARCHIVE = join(import.meta.dirname, "../../dist/heapglass-site.zip");

/** @type {Record<string, string>} */
const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".wasm": "application/wasm",
  ".svg": "image/svg+xml",
};

async function serve() {
  const entries = Object.entries(unzipSync(await readFile(ARCHIVE)));
  const host = {
    /** @type {Map<string, Uint8Array | import("node:http").RequestListener>} */
    files: new Map(entries.map(([name, bytes]) => [name.replace("heapglass/", ""), bytes])),
    /** @type {string[]} */
    requests: [],
    isDown: false,
  };
  const server = createServer((request, response) => {
    if (host.isDown) return request.socket.destroy();
    const { pathname } = new URL(request.url ?? "", "http://localhost");
    const name = decodeURIComponent(pathname.slice(BASE.length)) || "index.html";
    const file = pathname.startsWith(BASE) ? host.files.get(name) : undefined;
    host.requests.push(name);
    if (typeof file === "function") return file(request, response);
    response.writeHead(file ? 200 : 404, { "Content-Type": TYPES[extname(name)] ?? "application/octet-stream" });
    response.end(file ?? "");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { server, host };
}

/**
 * @param {{ downloads?: string, storageBytes?: number }} options
 * @returns {Promise<import("puppeteer-core").Browser>}
 */
async function start({ downloads, storageBytes }) {
  // A large dump takes longer than one call is given otherwise.
  const common = { protocolTimeout: 900_000, defaultViewport: { width: 1280, height: 720 } };
  if (process.env.BROWSER === "WebKit") return /** @type {any} */ (await launchWebKit(common.defaultViewport));
  if (isFirefox) {
    const extraPrefsFirefox = {
      "dom.events.testing.asyncClipboard": true,
      "browser.download.alwaysOpenPanel": false,
      ...(downloads && { "browser.download.folderList": 2, "browser.download.dir": downloads }),
      ...(storageBytes && { "dom.quotaManager.temporaryStorage.fixedLimit": storageBytes / 1024 }),
    };
    return puppeteer.launch({ ...common, browser: "firefox", executablePath: process.env.FIREFOX, extraPrefsFirefox });
  }
  const flags = JSON.parse(await readFile(join(import.meta.dirname, "chromium-flags.json"), "utf8"));
  return puppeteer.launch({
    ...common,
    executablePath: process.env.CHROMIUM,
    // Chromium will not start as root with its sandbox on.
    args: process.getuid?.() === 0 ? [...flags, "--no-sandbox"] : flags,
    downloadBehavior: downloads ? { policy: "allow", downloadPath: downloads } : undefined,
  });
}

/** @param {Parameters<typeof start>[0]} options */
export async function launch(options = {}) {
  const [{ server, host }, browser] = [await serve(), await start(options)];
  const origin = `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`;
  if (options.storageBytes && !isFirefox) {
    const session = await (await browser.newPage()).createCDPSession();
    await session.send("Storage.overrideQuotaForOrigin", { origin, quotaSize: options.storageBytes });
  }
  const close = async () => {
    await browser.close();
    server.close();
    server.closeAllConnections();
  };
  return { browser, host, url: origin + BASE, close };
}

/**
 * Has every later worker run `code` first. Firefox gives no other way into a worker.
 * @param {Awaited<ReturnType<typeof launch>>} site
 * @param {string} code
 */
export function runInWorkers({ host }, code) {
  for (const [name, bytes] of host.files) {
    if (/^hg-(lead|helper).*\.js$/.test(name) && bytes instanceof Uint8Array)
      host.files.set(name, Buffer.concat([Buffer.from(code), bytes]));
  }
}

/**
 * Chooses files in the page's picker, or else goes to the same view on a server that has them.
 * @param {import("puppeteer-core").Page} page
 * @param {string[]} paths
 */
export async function choose(page, ...paths) {
  if (isServed) return void (await page.goto((await serveNatively(paths)).url + new URL(page.url()).hash));
  await (await page.waitForSelector("input[type=file]"))?.uploadFile(...paths);
}

/**
 * Waits until the page has set a mark so many times, and gives the time of the last.
 * @param {import("puppeteer-core").Page} page
 * @param {"histogram" | "retained" | "opened" | "verdict" | "treemap"} name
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
