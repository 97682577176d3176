import { useSyncExternalStore } from "react";

/** A value that lives outside React, and that components can watch. */
export function createStore<T>(value: T) {
  const listeners = new Set<() => void>();
  const get = () => value;
  const subscribe = (listener: () => void) => {
    listeners.add(listener);
    return () => void listeners.delete(listener);
  };
  return {
    get,
    subscribe,
    set: (next: T) => {
      value = next;
      listeners.forEach((listener) => listener());
    },
  };
}

export function useStore<T>(store: ReturnType<typeof createStore<T>>): T {
  return useSyncExternalStore(store.subscribe, store.get);
}

/** A string that is also kept by the browser, unless its settings forbid that. */
export function createKeptStore(area: "localStorage" | "sessionStorage", key: string) {
  const store = createStore("");
  try {
    const storage = window[area];
    store.set(storage.getItem(key) ?? "");
    store.subscribe(() => (store.get() ? storage.setItem(key, store.get()) : storage.removeItem(key)));
  } catch {
    // The value then lasts as long as the page.
  }
  return store;
}
