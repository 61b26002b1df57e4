// Serves the release build on loopback, as any static server would.
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const dist = fileURLToPath(new URL("../../../dist", import.meta.url));
const types = { ".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm", ".svg": "image/svg+xml" };

// The site lies in a sub-folder, so that every test also shows that it works from one.
export async function serveSite(folder = "/course/lab/", root = () => dist) {
  const waits = new Map();
  const server = createServer(async (request, response) => {
    const pathname = decodeURIComponent(new URL(request.url, "http://localhost").pathname);
    const file = pathname.slice(folder.length) || "index.html";
    await waits.get(file);
    const body = pathname.startsWith(folder) && (await readFile(join(root(), file)).catch(() => null));
    response.writeHead(body ? 200 : 404, { "content-type": types[extname(file)] ?? "text/plain" });
    response.end(body || "Not found");
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  return {
    url: `http://127.0.0.1:${server.address().port}${encodeURI(folder)}`,
    holdBack: (file, until) => waits.set(file, until),
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
