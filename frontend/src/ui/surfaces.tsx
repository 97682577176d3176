import { Fragment, useEffect, type ReactNode } from "react";
import type { Colour } from "@/lib/theme";

interface HeaderProps {
  title: string;
  about?: string;
  beside?: ReactNode;
  /** The page's actions. */
  children?: ReactNode;
}

export function PageHeader({ title, about, beside, children }: HeaderProps) {
  useEffect(() => {
    document.title = `${title} · Paddock`;
  }, [title]);
  return (
    <header className="page-header">
      <div>
        <div className="row">
          <h1>{title}</h1>
          {beside}
        </div>
        {about && <p className="muted wrap">{about}</p>}
      </div>
      <div className="row push">{children}</div>
    </header>
  );
}

interface CardProps {
  title?: string;
  aside?: ReactNode;
  /** Lets a table reach the edges. */
  flush?: boolean;
  children: ReactNode;
}

export function Card({ title, aside, flush, children }: CardProps) {
  return (
    <section className="card" aria-label={title}>
      {title && (
        <header>
          <h2 className="wrap">{title}</h2>
          <div className="row push">{aside}</div>
        </header>
      )}
      {flush ? children : <div className="body stack">{children}</div>}
    </section>
  );
}

/** A table that scrolls sideways, by keyboard too, where the window is too narrow for it. */
export function Table({
  label,
  dense,
  head,
  children,
}: {
  label: string;
  dense?: boolean;
  head: ReactNode;
  children: ReactNode;
}) {
  return (
    <div className="scroll" tabIndex={0} role="group" aria-label={label}>
      <table className={dense ? "dense" : undefined}>
        <thead>
          <tr>{head}</tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}

export function Tile({ label, value, note }: { label: string; value: string; note?: string }) {
  return (
    <dl className="card tile">
      <dt>{label}</dt>
      <dd className="figure">{value}</dd>
      {note && <dd className="muted small">{note}</dd>}
    </dl>
  );
}

/** Labelled facts. Those that are absent are left out. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }) {
  return (
    <dl className="facts">
      {Object.entries(facts)
        .filter(([, fact]) => fact != null && fact !== false && fact !== "")
        .map(([label, fact]) => (
          <Fragment key={label}>
            <dt>{label}</dt>
            <dd>{fact}</dd>
          </Fragment>
        ))}
    </dl>
  );
}

export function Meter({ share, colour = "green" }: { share: number; colour?: Colour }) {
  return (
    <span className="meter">
      <span style={{ width: `${Math.max(0, Math.min(1, share)) * 100}%`, background: `var(--${colour})` }} />
    </span>
  );
}

export const Swatch = ({ colour }: { colour: Colour }) => (
  <span className="swatch" style={{ background: `var(--${colour})` }} />
);
