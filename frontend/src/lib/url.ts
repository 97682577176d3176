import { useSearchParams } from "wouter";

/** State that lives in the address, so that a link reproduces the view. Setting it also drops the keys in `resets`. */
export function useParam(key: string, fallback = "", resets: string[] = []) {
  const [params, setParams] = useSearchParams();
  const set = (value: string) => {
    const next = new URLSearchParams(location.search);
    [key, ...resets].forEach((name) => next.delete(name));
    if (value !== fallback) next.set(key, value);
    setParams(next, { replace: true });
  };
  return [params.get(key) ?? fallback, set] as const;
}

export function useChoice<T extends string>(key: string, choices: readonly [T, ...T[]], resets: string[] = []) {
  const [value, set] = useParam(key, choices[0], resets);
  return [choices.find((choice) => choice === value) ?? choices[0], set as (choice: T) => void] as const;
}

export function modelUrl(name: string, tab = "", version?: number | string): string {
  return `/models/${encodeURIComponent(name)}${tab && `/${tab}`}${version ? `?version=${encodeURIComponent(version)}` : ""}`;
}

export const pipelineUrl = (name: string) => `/pipelines/${encodeURIComponent(name)}`;
