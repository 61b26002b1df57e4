import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: [".tools", "dist", "target"] },
  js.configs.recommended,
  { files: ["public/**"], languageOptions: { sourceType: "script", globals: globals.browser } },
  {
    files: ["public/worker-loader.js"],
    languageOptions: { globals: { ...globals.worker, wasm_bindgen: "readonly", GLUE: "readonly", WASM: "readonly" } },
  },
  {
    files: ["public/offline.js"],
    languageOptions: { globals: { ...globals.serviceworker, BUILD: "readonly", FILES: "readonly" } },
  },
  {
    files: ["lazy/**"],
    languageOptions: { globals: { ...globals.browser, ndrangeLab: "readonly" } },
  },
  { files: ["hooks/**"], languageOptions: { globals: globals.node } },
  {
    // These run in Node, and hand functions to the page.
    files: ["tests/**", "benches/**"],
    languageOptions: { globals: { ...globals.node, ...globals.browser, ndrangeLab: "readonly" } },
  },
];
