// Runs crates/worker. hooks/finish.js puts GLUE and WASM, the names of its two files, above this.
// The query in this file's address ties all three files to one build.
importScripts(`${GLUE}${location.search}`);

// The wasm sets its own listener as it starts. Until then, the page's calls wait here.
const early = [];
onmessage = (event) => early.push(event);
const started = wasm_bindgen({ module_or_path: `${WASM}${location.search}` });
started.then(() => early.splice(0).forEach((event) => onmessage(event)));

// The page hears of a worker's errors, but not of its rejected promises.
onunhandledrejection = ({ reason }) => reportError(reason);
