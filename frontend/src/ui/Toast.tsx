import { useEffect } from "react";
import { createStore, useStore } from "@/lib/store";
import { Icon } from "./Icon";

const latest = createStore<{ text: string } | null>(null);

/** Confirms for a moment that something worked. */
export const toast = (text: string) => latest.set({ text });

export function Toast() {
  const message = useStore(latest);
  useEffect(() => {
    const timer = setTimeout(() => latest.set(null), 4000);
    return () => clearTimeout(timer);
  }, [message]);
  return (
    <div role="status">
      {message && (
        <p className="toast">
          <Icon name="check" />
          {message.text}
        </p>
      )}
    </div>
  );
}
