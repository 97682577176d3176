import { useEffect, useState } from "react";
import type { Layout, Sketch } from "./layout";
import type { Scene } from "./scene";

/** Lays a scene out off the main thread. Both results are absent until that is done. */
export function useLayout(scene: Scene): { layout?: Layout; error?: Error } {
  const [result, setResult] = useState<{ scene: Scene; layout?: Layout; error?: Error }>();
  useEffect(() => {
    const worker = new Worker(new URL("./layout.worker.ts", import.meta.url), { type: "module" });
    worker.onmessage = ({ data }: MessageEvent<Layout>) => setResult({ scene, layout: data });
    worker.onerror = () => setResult({ scene, error: new Error("The graph could not be laid out. Reload the page.") });
    const sketch: Sketch = { nodes: scene.nodes.map(({ width, height }) => ({ width, height })), links: scene.links };
    worker.postMessage(sketch);
    return () => worker.terminate();
  }, [scene]);
  return result?.scene === scene ? result : {};
}
