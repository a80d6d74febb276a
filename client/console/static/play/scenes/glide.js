/** The point `share` of the way between two, unless they are more than `leap` apart. */
export function glide([x, y], [toX, toY], share, leap) {
  if (Math.hypot(toX - x, toY - y) > leap) return [x, y];
  return [x + (toX - x) * share, y + (toY - y) * share];
}
