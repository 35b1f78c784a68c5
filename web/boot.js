const { js = "", wasm, build } = /** @type {HTMLElement} */ (document.querySelector("script[data-wasm]")).dataset;
const program = `${JSON.stringify(new URL("hg-", location.href))} + name`;
// A worker started from a blob inherits the page's content security policy; one started from a URL does not.
// Its name chooses its program, and its first message brings its ports. On them, null says that it has died.
const start = `onmessage = ({ ports }) => {
  onmessage = null;
  self.ports = ports;
  onerror = () => ports.forEach((port) => port.postMessage(null));
  importScripts(${program} + "-${build}.js");
  wasm_bindgen({ module_or_path: ${program} + "_bg-${build}.wasm" }).catch(reportError);
}`;
Object.assign(globalThis, { workerUrl: URL.createObjectURL(new Blob([start], { type: "text/javascript" })) });
await (await import(js)).default({ module_or_path: wasm });
// What `heapglass serve` gives is of no use offline. Without HTTPS, or without storage, the page still works online.
const offline = document.querySelector("meta[name=heapglass-server][content='']") ? navigator.serviceWorker : undefined;
offline?.register("offline.js").catch(() => {});
// A tab that was loading while the service worker took over, or that was reloaded by force, has to ask for it.
offline?.ready.then(({ active }) => offline.controller || active?.postMessage("claim"));
