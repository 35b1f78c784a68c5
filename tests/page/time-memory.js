// For `cargo xtask bench`: opens a GC log or a recording in a new browser, and prints the seconds and the memory.

import { launch, runInWorkers } from "./site.js";
import { startClock } from "./timing.js";

// Asked again, a worker's loader gives the instance that is running.
const LEAD_TELLS_MEMORY = `if (self.name === "lead") new BroadcastChannel("memory").onmessage = async ({ target }) =>
  target.postMessage((await wasm_bindgen()).memory.buffer.byteLength);`;

/** @returns {Promise<number>} */
const askMemory = () =>
  new Promise((resolve) => {
    const channel = new BroadcastChannel("memory");
    channel.onmessage = ({ data }) => resolve(data);
    channel.postMessage(null);
  });

const site = await launch();
runInWorkers(site, LEAD_TELLS_MEMORY);
try {
  const { page, secondsTo } = await startClock(site, process.argv[2], "timeline");
  const opened = await secondsTo("opened");
  if ((await page.$("[role=alert]")) || !(await page.$(".plot")))
    throw new Error("the page did not chart the whole file");
  console.log(JSON.stringify({ opened, wasm_bytes: await page.evaluate(askMemory) }));
} finally {
  await site.close();
}
