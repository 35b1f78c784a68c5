// For `cargo xtask bench`: opens a GC log or a recording in a new browser, and prints the seconds and the memory.

import { launch } from "./site.js";
import { startClock } from "./timing.js";

// Asked again, a worker's loader gives the instance that is running.
const MEMORY_BYTES = "wasm_bindgen().then((exports) => exports.memory.buffer.byteLength)";

const site = await launch();
try {
  const { page, secondsTo } = await startClock(site, process.argv[2]);
  const opened = await secondsTo("opened");
  if ((await page.$("[role=alert]")) || !(await page.$(".plot")))
    throw new Error("the page did not chart the whole file");
  const sizes = await Promise.all(page.workers().map((worker) => worker.evaluate(MEMORY_BYTES)));
  console.log(JSON.stringify({ opened, wasm_bytes: Math.max(...sizes.map(Number)) }));
} finally {
  await site.close();
}
