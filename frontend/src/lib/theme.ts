import { useSyncExternalStore } from "react";
import { createKeptStore, createStore } from "./store";

/** `light`, `dark`, or empty to follow the system. */
export const themeChoice = createKeptStore("localStorage", "paddock.theme");

const TOKENS = [
  ...["page", "surface", "sunken", "line", "line-strong", "text", "muted", "accent"],
  ...["green", "blue", "violet", "amber", "red", "cyan", "grey"],
] as const;
export type Colour = (typeof TOKENS)[number];
export type Palette = Record<Colour, string>;

/** A canvas cannot read CSS variables, so an element resolves them for it. */
function resolve(): Palette {
  const probe = document.body.appendChild(document.createElement("span"));
  const entries = TOKENS.map((token) => {
    const swatch = probe.appendChild(document.createElement("span"));
    swatch.style.color = `var(--${token})`;
    return [token, getComputedStyle(swatch).color];
  });
  probe.remove();
  return Object.fromEntries(entries) as Palette;
}

let palette: Palette | undefined;
const changes = createStore(null);

function apply() {
  document.documentElement.dataset.theme = themeChoice.get();
  palette = undefined;
  changes.set(null);
}

apply();
themeChoice.subscribe(apply);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", apply);

export function usePalette(): Palette {
  return useSyncExternalStore(changes.subscribe, () => (palette ??= resolve()));
}

/** A colour of the palette, made translucent. */
export const fade = (colour: string, alpha: number) => colour.replace(/^rgb\((.*)\)$/, `rgba($1, ${alpha})`);
