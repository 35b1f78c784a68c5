// The start of every timed run.

import { setTimeout } from "node:timers/promises";
import { choose, marked } from "./site.js";

/**
 * Chooses a file in a new page, whose clock starts at that moment.
 * @param {Awaited<ReturnType<typeof import("./site.js").launch>>} site
 * @param {string} path
 * @param {string} screen
 */
export async function startClock(site, path, screen) {
  const page = await site.browser.newPage();
  await page.goto(`${site.url}#/${screen}?v=1`);
  await page.evaluate(() => addEventListener("change", () => performance.mark("chosen"), true));
  // A person takes this long to find the file, and the browser has finished starting by then.
  await setTimeout(3000);
  await choose(page, path);
  /** @param {Parameters<typeof marked>[1]} mark */
  const secondsTo = async (mark) => {
    const time = await marked(page, mark);
    return (time - (await page.evaluate(() => performance.getEntriesByName("chosen")[0].startTime))) / 1000;
  };
  return { page, secondsTo };
}

/**
 * Of all the page's wasm memories, once the retained sizes are painted.
 * @param {import("puppeteer-core").Page} page
 * @returns {Promise<number>}
 */
export function wasmBytes(page) {
  return page.evaluate(
    () => /** @type {PerformanceMark} */ (performance.getEntriesByName("heapglass:retained")[0]).detail.wasm_bytes,
  );
}
