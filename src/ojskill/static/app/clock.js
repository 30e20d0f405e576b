// How a clock shows a span of time.

/** @param {number} seconds */
export function clockText(seconds) {
  const hours = Math.floor(seconds / 3600);
  const pairs = [Math.floor(seconds / 60) % 60, seconds % 60].map((part) => String(part).padStart(2, "0"));
  return [...(hours ? [hours] : []), ...pairs].join(":");
}
