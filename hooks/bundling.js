// How esbuild reads lazy/, for the bundles and for the list of the libraries within them.
export const BUNDLING = {
  entryPoints: { workbench: "lazy/workbench/main.js", tools: "lazy/tools/main.js" },
  bundle: true,
  format: "esm",
  loader: { ".css": "text" },
};
