// The service worker. hooks/finish.js puts BUILD and FILES, each name with its hash, above this.

/** On a poor network, the kept page is better than a wait for a newer one. */
const PATIENCE_MS = 1200;
// Several copies of the site may share an origin.
const prefix = `ndrange-lab ${registration.scope} `;
const releaseCache = prefix + BUILD;

function download(file) {
  const integrity = FILES[file];
  return fetch(file, { integrity }).catch(() => fetch(file, { integrity, cache: "reload" }));
}

// A release is kept whole or not at all, so one that is half uploaded never replaces a good one.
async function keep() {
  const page = await fetch("./", { cache: "no-cache" });
  const text = await page.text();
  if (!page.ok || !text.includes(BUILD)) throw new Error("The page is of another release");
  const files = await Promise.all(Object.keys(FILES).map(async (file) => [file, await download(file)]));
  const cache = await caches.open(releaseCache);
  // A copy has no address of its own, so a worker that starts from it keeps the query that it was asked for with.
  await Promise.all(
    files.map(([file, response]) => cache.put(`${file}?${BUILD}`, new Response(response.body, response))),
  );
  await cache.put("./", new Response(text, { headers: { "content-type": "text/html; charset=utf-8" } }));
  await skipWaiting();
}

async function page(request) {
  const kept = await caches.match("./", { cacheName: releaseCache });
  const fresh = fetch(request.url, { cache: "no-cache", redirect: "manual" });
  if (!kept) return fresh;
  // A page is taken only once all of it has come, and not from a network's login screen.
  const whole = fresh.then(async (response) =>
    response.ok && (await response.clone().text()).includes("NDRange Lab") ? response : kept,
  );
  return Promise.race([whole.catch(() => kept), new Promise((resolve) => setTimeout(resolve, PATIENCE_MS, kept))]);
}

// A query names the release that is wanted. Without one, this release's file is taken, or else an older tab's.
async function keptFile(request) {
  const options = { ignoreVary: true, ignoreSearch: !new URL(request.url).search };
  return (await caches.match(request, { ...options, cacheName: releaseCache })) ?? caches.match(request, options);
}

// A tab that is still on an older release needs that release's files, so they go only once no other tab is open.
async function forgetOthers() {
  const tabs = await clients.matchAll({ type: "window", includeUncontrolled: true });
  if (
    tabs.filter(({ url }) => url.startsWith(registration.scope)).length > 1 ||
    registration.installing ||
    registration.waiting
  )
    return;
  const names = await caches.keys();
  await Promise.all(
    names.filter((name) => name.startsWith(prefix) && name !== releaseCache).map((name) => caches.delete(name)),
  );
}

addEventListener("install", (event) => event.waitUntil(keep()));
addEventListener("activate", (event) => event.waitUntil(clients.claim()));
addEventListener("message", (event) => event.data === BUILD && event.waitUntil(forgetOthers()));
addEventListener("fetch", (event) => {
  const { request } = event;
  const path = request.url.slice(registration.scope.length).replace(/[?#].*/s, "");
  if (request.method !== "GET" || !request.url.startsWith(registration.scope)) return;
  if (request.mode !== "navigate" || path in FILES)
    return event.respondWith(
      keptFile(request)
        .catch(() => undefined)
        .then((kept) => kept ?? fetch(request)),
    );
  if (["", "index.html"].includes(path)) event.respondWith(page(request));
});
