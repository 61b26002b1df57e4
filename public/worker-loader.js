// Runs worker/src/main.rs for lazy/channel.js. The query in this file's address ties all three files to one build.
importScripts(`worker.js${location.search}`);
const started = wasm_bindgen({ module_or_path: `worker_bg.wasm${location.search}` });
let pageRun;

function send(kind, [json, ...bytes]) {
  postMessage({ kind, json, bytes }, bytes.filter(Boolean).map(({ buffer }) => buffer));
}

function onGpu(program) {
  send("gpu", program);
  return new Promise((resolve, reject) => (pageRun = { resolve, reject }));
}

onmessage = async ({ data: { call, parameters, bindings, cause } }) => {
  if (!call) return bindings ? pageRun.resolve(bindings) : pageRun.reject(cause);
  try {
    await started;
    send("reply", await wasm_bindgen[call](...parameters, (done) => postMessage({ kind: "progress", done }), onGpu));
  } catch (error) {
    postMessage({ kind: "failure", cause: String(error) });
  }
};
