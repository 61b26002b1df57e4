// Runs crates/worker. hooks/finish.js puts WORKER and WGSL_READER above this, each with the names of its two files.
// The query in this file's address ties all of them to one build.
importScripts(`${WORKER.glue}${location.search}`);

// The wasm sets its own listener as it starts. Until then, the page's calls wait here.
const early = [];
onmessage = (event) => early.push(event);
const started = wasm_bindgen({ module_or_path: `${WORKER.wasm}${location.search}` });
started.then(() => early.splice(0).forEach((event) => onmessage(event)));

// The worker asks for crates/wgsl before each call that has a shader in it.
self.loadWgslReader = async () => {
  const reader = await import(`./${WGSL_READER.glue}${location.search}`);
  await reader.default({ module_or_path: `${WGSL_READER.wasm}${location.search}` });
  self.readWgsl = reader.read;
};

// The page hears of a worker's errors, but not of its rejected promises.
onunhandledrejection = ({ reason }) => reportError(reason);
