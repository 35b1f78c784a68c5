// One browser for each test file, and a new tab for each test, which fails on any error in the tab.

import assert from "node:assert/strict";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { folder } from "./dumps.js";
import { isServed, stopServers } from "./served.js";
import { choose, isFirefox, launch, marked } from "./site.js";

export const site = await launch({ downloads: folder });
after(site.close);

export function visit(title, body) {
  test(title, { timeout: 180_000 }, async () => {
    const page = await site.browser.newPage();
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    try {
      await page.goto(site.url);
      await page.waitForSelector(".start");
      await body(page, errors);
      // Firefox reports this of a worker whose script was still loading when the tab went elsewhere.
      assert.deepEqual(
        errors.filter((error) => !error.includes("NS_BINDING_ABORTED")),
        [],
      );
    } finally {
      await page.close();
      stopServers();
    }
  });
}

/** Yew pauses whenever this clock has moved on by a frame. */
export const renderSlowly = (page) =>
  page.evaluate(() => {
    let now = Date.now();
    Date.now = () => (now += 20);
  });

export async function open(page, ...paths) {
  const before = await page.evaluate(() => performance.getEntriesByName("heapglass:opened").length);
  await choose(page, ...paths);
  await marked(page, "opened", isServed ? 1 : before + 1);
}

/** As by a link to that screen. */
export async function openOn(page, screen, ...paths) {
  await go(page, "", screen);
  await open(page, ...paths);
}

/** Firefox takes no drag from outside, so there the events are made in the page, with the real files in them. */
async function dropInPage(page, files) {
  const input = await page.evaluateHandle(() =>
    Object.assign(document.createElement("input"), { type: "file", multiple: true }),
  );
  await input.uploadFile(...files);
  await input.evaluate((input) => {
    const dataTransfer = new DataTransfer();
    for (const file of input.files) dataTransfer.items.add(file);
    for (const type of ["dragenter", "dragover", "drop"]) {
      document.body.dispatchEvent(new DragEvent(type, { dataTransfer, bubbles: true, cancelable: true }));
    }
  });
}

/** Drags files onto the window, as the system does. */
export async function drop(page, ...files) {
  if (isFirefox) return dropInPage(page, files);
  const session = await page.createCDPSession();
  for (const type of ["dragEnter", "dragOver", "drop"]) {
    await session.send("Input.dispatchDragEvent", {
      type,
      x: 30,
      y: 600,
      data: { items: [], files, dragOperationsMask: 1 },
    });
  }
}

/** As with Shift held, which goes past the service worker. Firefox offers it to the page, not to its driver. */
export const reloadByForce = (page) =>
  isFirefox
    ? Promise.all([page.waitForNavigation(), page.evaluate(() => void setTimeout(() => location.reload(true)))])
    : page.reload({ ignoreCache: true });

export const text = (page, selector) =>
  page.$$eval(selector, (elements) => elements.map((element) => element.textContent).join("\n"));

/** The rows in view, each as its cells with bars between. */
export const rows = (page, table) =>
  page.$$eval(`#${table} .row:not(.head)`, (rows) =>
    rows.map((row) => [...row.children].map((cell) => cell.textContent).join("|")).join("\n"),
  );

/** Waits until what `read` gives matches `pattern`. */
export async function eventually(read, pattern) {
  for (let tries = 0; tries < 600 && !pattern.test(await read()); tries++) await setTimeout(50);
  assert.match(await read(), pattern);
}

export const shows = (page, selector, pattern) => eventually(() => text(page, selector), pattern);
export const lists = (page, table, pattern) => eventually(() => rows(page, table), pattern);
export const press = (page, label) => page.locator(`button::-p-text(${label})`).click();
export const go = (page, query, screen = "classes") =>
  page.goto(`${isServed ? page.url().split("#")[0] : site.url}#/${screen}?v=1&${query}`);
export const pick = (page, table, words) => page.locator(`#${table} .name ::-p-text(${words})`).click();
export const follow = (page, title) => page.locator(`a::-p-text(${title})`).click();
export const ask = (page, query) => go(page, new URLSearchParams({ query }).toString(), "query");

/** Waits for a download to match `pattern`, and gives its text. */
export async function saved(name, pattern) {
  const path = join(folder, name);
  const read = () => (existsSync(path) ? readFileSync(path, "utf8") : "");
  await eventually(read, pattern);
  const text = read();
  rmSync(path);
  return text;
}

/** Says whether the page took the text for itself. */
export const paste = (page, selector, text) =>
  page.$eval(
    selector,
    (target, text) => {
      const event = new ClipboardEvent("paste", { clipboardData: new DataTransfer(), bubbles: true, cancelable: true });
      event.clipboardData.setData("text/plain", text);
      return !target.dispatchEvent(event);
    },
    text,
  );
