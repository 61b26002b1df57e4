// How esbuild reads the editor's adapter, for the bundle and for the list of the libraries within it.
export const BUNDLING = { entryPoints: ["js/editor.js"], bundle: true, format: "esm" };
