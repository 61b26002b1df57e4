// Links as the page reads and writes them. URLSearchParams would take a plus for a space.

/** @param {string} link @param {Record<string, string>} keys */
export const linkWith = (link, keys) =>
  [link, ...Object.entries(keys).map(([key, text]) => `${key}=${encodeURIComponent(text)}`)].filter(Boolean).join("&");

/** @param {string} link @param {string[]} [without] @returns {Record<string, string>} */
export const keysOf = (link, without = []) =>
  Object.fromEntries(
    [...new URLSearchParams(link.replace(/^#/, "").replaceAll("+", "%2B"))].filter(([key]) => !without.includes(key)),
  );
