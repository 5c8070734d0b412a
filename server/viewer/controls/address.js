// The settings after the "#" of the page's address, so that a view can be bookmarked or shared.

/** @param {"room" | "y" | "token"} key */
export function readAddress(key) {
  return new URLSearchParams(location.hash.slice(1)).get(key) ?? undefined;
}

/**
 * @param {"room" | "y" | "token"} key
 * @param {string | undefined} value
 */
export function writeAddress(key, value) {
  const settings = new URLSearchParams(location.hash.slice(1));
  if (value === undefined) settings.delete(key);
  else settings.set(key, value);
  history.replaceState(null, "", `#${settings}`);
}
