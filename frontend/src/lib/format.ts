type Figure = number | null | undefined;

export const NONE = "–";

const whole = new Intl.NumberFormat("en");
const threeDigits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const relative = new Intl.RelativeTimeFormat("en");

export const count = (n: number) => whole.format(n);
export const plural = (n: number, noun: string) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;
export const short = (n: Figure) => (n == null ? NONE : compact.format(n));
export const percent = (share: Figure) => {
  if (share == null) return NONE;
  // Rounding must not turn "nearly all" into "all".
  return `${share > 0.999 && share < 1 ? "99.9" : threeDigits.format(Number((share * 100).toFixed(2)))}%`;
};

export function bytes(n: Figure): string {
  if (n == null) return NONE;
  const unit = Math.min(4, Math.max(0, Math.floor(Math.log10(n * 1.0005) / 3)));
  return `${threeDigits.format(n / 1000 ** unit)} ${["B", "kB", "MB", "GB", "TB"][unit]}`;
}

export function millis(ms: Figure): string {
  if (ms == null) return NONE;
  if (ms >= 999.5) return `${threeDigits.format(ms / 1000)} s`;
  return ms > 0 && ms < 0.9995 ? `${threeDigits.format(ms * 1000)} µs` : `${threeDigits.format(ms)} ms`;
}

/** An element of a tensor, to four digits. */
export function element(value: Figure | string | boolean): string {
  if (typeof value !== "number") return String(value ?? NONE);
  if (Number.isSafeInteger(value)) return String(value);
  const size = Math.abs(value);
  return size < 1e-4 || size >= 1e6 ? value.toExponential(2) : String(Number(value.toPrecision(4)));
}

export function shape(sizes: readonly number[] | null | undefined): string {
  if (!sizes) return "any shape";
  return sizes.length ? sizes.map((size) => (size < 0 ? "?" : size)).join("×") : "scalar";
}

export const elementCount = (sizes: readonly number[]) => sizes.reduce((product, size) => product * size, 1);

export function ago(time: string, now = Date.now()): string {
  const minutes = Math.floor((now - Date.parse(time)) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return relative.format(-minutes, "minute");
  if (minutes < 48 * 60) return relative.format(-Math.floor(minutes / 60), "hour");
  return relative.format(-Math.floor(minutes / (24 * 60)), "day");
}

/** A word of the API, such as `shape_mismatch`, as it starts a sentence. */
export const words = (key: string) => key.charAt(0).toUpperCase() + key.slice(1).replace(/[_-]/g, " ");

export const matches = (text: string, search: string) => text.toLowerCase().includes(search.trim().toLowerCase());

/** An operator's attribute. A float32 that was widened is written as its author wrote it: 1e-5, not 0.0000099999997. */
export function attribute(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(attribute).join(", ")}]`;
  if (typeof value === "object" && value !== null) {
    return `{${Object.entries(value)
      .map(([key, inner]) => `${key}: ${attribute(inner)}`)
      .join(", ")}}`;
  }
  if (typeof value !== "number" || Number.isInteger(value)) return JSON.stringify(value);
  const shorter = [1, 2, 3, 4, 5, 6, 7, 8, 9].map((digits) => Number(value.toPrecision(digits)));
  const written = shorter.find((each) => Math.fround(each) === value) ?? value;
  return Math.abs(written) < 1e-4 ? written.toExponential() : String(written);
}
