// For `cargo xtask bench`: opens a dump in a new browser, and prints how long each step took, in seconds.

import { setTimeout } from "node:timers/promises";
import { launch, marked } from "./site.js";
import { startClock, wasmBytes } from "./timing.js";

/**
 * From a click on `target` to the frame that first shows `result`.
 * @param {import("puppeteer-core").Page} page
 * @param {string} target
 * @param {string} result
 * @returns {Promise<number>}
 */
async function timeClick(page, target, result) {
  // Work that the last click started is not this one's.
  await setTimeout(500);
  await page.waitForSelector(".work", { hidden: true, timeout: 0 });
  const element = await page.waitForSelector(target);
  if (!element) throw new Error(`nothing is ${target}`);
  return element.evaluate(
    (element, result) =>
      new Promise((resolve, reject) => {
        if (document.querySelector(result)) reject(new Error(`${result} is there already`));
        const start = performance.now();
        new MutationObserver((_, observer) => {
          const alert = document.querySelector("[role=alert]");
          if (alert) reject(new Error(alert.textContent ?? ""));
          if (!document.querySelector(result)) return;
          observer.disconnect();
          requestAnimationFrame(() => resolve((performance.now() - start) / 1000));
        }).observe(document.body, { subtree: true, childList: true, attributes: true });
        element.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true }));
      }),
    result,
  );
}

/** @param {import("puppeteer-core").Page} page */
async function timeViews(page) {
  await timeClick(page, "nav a[href^='#/classes']", "#classes-0");
  const views = {
    class: await timeClick(page, "#classes-0", "#instances-0 [title]"),
    object: await timeClick(page, "#instances-0", ".inspector:has(.facts) #contents-0 .label"),
    path: await timeClick(page, ".inspector .segments button::-p-text(Path)", "#path-0 .flag"),
  };
  const top = await timeClick(page, "nav a[href^='#/dominators']", "#dominators-0 .figure");
  const closed = await page.$eval("#dominators [aria-expanded=false]", (row) => row.id);
  const node = await timeClick(page, `#${closed} .twisty`, `#${closed}[aria-expanded=true]`);
  return { ...views, tree_node: Math.max(top, node) };
}

/** @param {import("puppeteer-core").Page} page */
async function timeFixes(page) {
  await timeClick(page, "nav a[href^='#/overview']", ".treemap");
  const cut = ".findings a[href*=exclude]";
  const what_if = (await page.$(cut)) && (await timeClick(page, cut, ".what-if strong"));
  const waste = await timeClick(page, "nav a[href^='#/waste']", ".holders");
  return { what_if, waste };
}

/** @param {import("puppeteer-core").Page} page */
async function timeQuery(page) {
  await timeClick(page, "nav a[href^='#/query']", "textarea");
  await page.type("textarea", 'SELECT * FROM java.lang.String s WHERE toString(s) LIKE ".*[1-3]23"');
  return { query: await timeClick(page, ".toolbar .primary", ".totals [role=status]") };
}

const site = await launch();
try {
  const { page, secondsTo } = await startClock(site, process.argv[2], "overview");
  const histogram = await secondsTo("histogram");
  await marked(page, "opened");
  if (await page.$("[role=alert]")) throw new Error("the page did not read the whole dump");
  const retained = await secondsTo("retained");
  const verdict = await secondsTo("verdict");
  const treemap = (await secondsTo("treemap")) - verdict;
  const wasm_bytes = await wasmBytes(page);
  const later = { ...(await timeViews(page)), ...(await timeFixes(page)), ...(await timeQuery(page)) };
  console.log(JSON.stringify({ histogram, retained, verdict, treemap, wasm_bytes, ...later }));
} finally {
  await site.close();
}
