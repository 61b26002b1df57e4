// Runs the worker. hooks/finish.js puts GLUE and WASM, the names of its two files, above this.
// The query in this file's address ties all three files to one build.
importScripts(`${GLUE}${location.search}`);
const started = wasm_bindgen({ module_or_path: `${WASM}${location.search}` });
let pageRun;

function send(kind, [json, ...bytes]) {
  postMessage(
    { kind, json, bytes },
    bytes.filter(Boolean).map(({ buffer }) => buffer),
  );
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
