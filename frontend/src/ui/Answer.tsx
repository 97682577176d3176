import { useState, type ReactNode } from "react";
import { percent } from "@/lib/format";
import type { Colour } from "@/lib/theme";
import { Meter, Swatch } from "./surfaces";
import "./answer.css";

/** A label, an object or a line of text, with its outline if it has one. */
export interface Finding {
  text: string;
  score?: number;
  corners?: number[][];
  /** Findings of one class share a colour, and are named on the picture. */
  classId?: number;
  /** The colour that the server drew it in. */
  drawnIn?: string;
}

interface Props {
  picture?: { url: string; width: number; height: number };
  findings: Finding[];
  /** Said when there are no findings. */
  none: string;
  children?: ReactNode;
}

const COLOURS: Colour[] = ["green", "blue", "amber", "violet", "red", "cyan"];
const colourOf = ({ classId = 0 }: Finding) => COLOURS[classId % COLOURS.length] ?? "green";

/** A picture with what was found in it. Pointing at a finding in either one marks it in the other. */
export function Answer({ picture, findings, none, children }: Props) {
  const [active, setActive] = useState<number>();
  const pointing = (index: number) => ({
    className: active === index ? "active" : undefined,
    onPointerEnter: () => setActive(index),
    onPointerLeave: () => setActive(undefined),
  });
  return (
    <div className="answer">
      {picture && (
        <div className="answer-picture">
          <figure
            style={{
              width: `min(100%, ${Math.max(2 * picture.width, 280)}px, ${(62 * picture.width) / picture.height}vh)`,
            }}
          >
            <img src={picture.url} alt="What was sent" className={picture.width < 100 ? "pixels" : undefined} />
            <svg viewBox={`0 0 ${picture.width} ${picture.height}`} preserveAspectRatio="none" aria-hidden="true">
              {findings.map(
                (finding, index) =>
                  finding.corners && (
                    <polygon
                      key={index}
                      points={finding.corners.join(" ")}
                      style={{ color: `var(--${colourOf(finding)})` }}
                      {...pointing(index)}
                    />
                  ),
              )}
            </svg>
            {findings.map(
              ({ text, corners, classId }, index) =>
                corners &&
                text &&
                (classId !== undefined || index === active) && (
                  <span
                    key={index}
                    aria-hidden="true"
                    style={{
                      left: `${(100 * corners[0]![0]!) / picture.width}%`,
                      top: `${(100 * corners[0]![1]!) / picture.height}%`,
                    }}
                  >
                    {text}
                  </span>
                ),
            )}
          </figure>
        </div>
      )}
      <div className="stack tight">
        {findings.length === 0 && <p className="muted">{none}</p>}
        {findings.length > 0 && (
          <ol className="answer-findings" aria-label="Findings" tabIndex={0}>
            {findings.map((finding, index) => (
              <li key={index} {...pointing(index)}>
                {finding.drawnIn && <span className="swatch" style={{ backgroundColor: finding.drawnIn }} />}
                {finding.classId !== undefined && <Swatch colour={colourOf(finding)} />}
                <bdi className="grow wrap">{finding.text || `Region ${index + 1}`}</bdi>
                {finding.score !== undefined && (
                  <>
                    <Meter share={finding.score} />
                    <span className="number small muted">
                      {finding.score >= 0 && finding.score <= 1 ? percent(finding.score) : finding.score.toFixed(2)}
                    </span>
                  </>
                )}
              </li>
            ))}
          </ol>
        )}
        {children}
      </div>
    </div>
  );
}
