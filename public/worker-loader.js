// Runs src/bin/worker.rs. The query in this file's address ties all three files to one build.
importScripts(`worker.js${location.search}`);
const started = wasm_bindgen({ module_or_path: `worker_bg.wasm${location.search}` });

onmessage = async ({ data: { link, limits } }) => {
  try {
    await started;
    const [answer, ...buffers] = wasm_bindgen.run(link, limits, (done) => postMessage({ done }));
    postMessage({ answer, buffers }, buffers.filter(Boolean).map((bytes) => bytes.buffer));
  } catch (error) {
    postMessage({ failure: String(error) });
  }
};
