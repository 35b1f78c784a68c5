const { js = "", wasm, build } = /** @type {HTMLElement} */ (document.querySelector("script[data-wasm]")).dataset;
const url = (/** @type {string} */ file) => JSON.stringify(new URL(`${file}?v=${build}`, location.href));
// A worker started from a blob inherits the page's content security policy; one started from a URL does not.
const start = `importScripts(${url("hg-worker.js")});wasm_bindgen({module_or_path:${url("hg-worker_bg.wasm")}}).catch(reportError)`;
Object.assign(globalThis, { workerUrl: URL.createObjectURL(new Blob([start], { type: "text/javascript" })) });
await (await import(js)).default({ module_or_path: wasm });
