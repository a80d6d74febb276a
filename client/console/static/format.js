// Numbers, times and names, as people read them.

const ROUGH = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 });
const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const TIME = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });

export function number(value) {
  if (!Number.isFinite(value)) return "–";
  const size = Math.abs(value);
  if (size >= 1e9 || (size > 0 && size < 1e-3)) return Number(value.toPrecision(3)).toExponential();
  return size >= 1000 ? WHOLE.format(value) : ROUGH.format(value || 0);
}

export function duration(seconds) {
  const whole = Math.ceil(seconds);
  if (whole < 60) return `${whole} s`;
  if (whole < 3600) return `${Math.floor(whole / 60)} min ${whole % 60} s`;
  return `${Math.floor(whole / 3600)} h ${Math.floor((whole % 3600) / 60)} min`;
}

export const clock = (secondsSince1970) => TIME.format(secondsSince1970 * 1000);

export const count = (amount, thing) => `${number(amount)} ${thing}${amount === 1 ? "" : "s"}`;

/** "tournament_size" gives "Tournament size". */
export const title = (name) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");

export const shortened = (text, most) =>
  text.length > most ? `${text.slice(0, most - 1)}…` : text;
