import { Link } from "wouter";
import type { Pipeline } from "@/api/types";
import { modelUrl } from "@/lib/url";
import "./pipelines.css";

/** In the order in which a page meets them. */
export const STEPS = [
  { role: "page_orientation", label: "Page orientation", required: false },
  { role: "unwarping", label: "Unwarping", required: false },
  { role: "detector", label: "Detector", required: true },
  { role: "orientation", label: "Line orientation", required: false },
  { role: "recognizer", label: "Recogniser", required: true },
] as const;

export function Steps({ pipeline }: { pipeline: Pipeline }) {
  return (
    <ol className="steps" aria-label="Steps">
      {STEPS.map(({ role, label }) => {
        const model = pipeline[role];
        return (
          model && (
            <li key={role}>
              <div>
                <div className="muted small">{label}</div>
                <Link className="name" href={modelUrl(model)}>
                  {model}
                </Link>
              </div>
            </li>
          )
        );
      })}
    </ol>
  );
}
