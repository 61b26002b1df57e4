import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: [".tools", "dist", "target"] },
  js.configs.recommended,
  { files: ["js/**"], languageOptions: { sourceType: "script", globals: globals.browser } },
  {
    files: ["js/worker-loader.js"],
    languageOptions: {
      globals: { ...globals.worker, wasm_bindgen: "readonly", WORKER: "readonly", WGSL_READER: "readonly" },
    },
  },
  {
    files: ["js/offline.js"],
    languageOptions: {
      globals: { ...globals.serviceworker, BUILD: "readonly", FILES: "readonly" },
    },
  },
  { files: ["js/editor.js"], languageOptions: { sourceType: "module" } },
  { files: ["hooks/**"], languageOptions: { globals: globals.node } },
  {
    // These run in Node, and hand functions to the page.
    files: ["tests/**", "benches/**"],
    languageOptions: { globals: { ...globals.node, ...globals.browser, ndrangeLab: "readonly" } },
  },
];
