import { useEffect, useRef, type ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { apiKey, keyRefusal } from "@/api/client";
import { SignIn, useSetKey } from "@/features/access/SignIn";
import { useStore } from "@/lib/store";
import { themeChoice } from "@/lib/theme";
import { IconButton, Segments } from "@/ui/controls";
import { Icon, type IconName } from "@/ui/Icon";
import { Toast } from "@/ui/Toast";
import { Boundary } from "./Boundary";
import logo from "./logo.svg";
import "./shell.css";

const SECTIONS: { href: string; section: string; label: string; icon: IconName }[] = [
  { href: "/", section: "models", label: "Models", icon: "model" },
  { href: "/upload", section: "upload", label: "Upload", icon: "upload" },
  { href: "/pipelines", section: "pipelines", label: "Pipelines", icon: "pipeline" },
  { href: "/monitor", section: "monitor", label: "Monitor", icon: "pulse" },
  { href: "/access", section: "access", label: "Access", icon: "key" },
];
const THEMES = [
  ["", "Follow the system's theme", "screen"],
  ["light", "Light theme", "sun"],
  ["dark", "Dark theme", "moon"],
] as const;

export function Shell({ children }: { children: ReactNode }) {
  const [path] = useLocation();
  const [theme, key, refusal] = [useStore(themeChoice), useStore(apiKey), useStore(keyRefusal)];
  const setKey = useSetKey();
  const main = useRef<HTMLElement>(null);
  const [, section, name] = path.split("/");
  const page = `${section}/${name}`;

  // A new page starts at its top, for the keyboard and screen readers too.
  const shown = useRef(page);
  useEffect(() => {
    if (shown.current === page) return;
    shown.current = page;
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [page]);

  return (
    <div className="shell">
      <header className="sidebar">
        <a className="button skip" href="#content">
          Skip to the content
        </a>
        <Link href="/" className="brand">
          <img src={logo} alt="" width={26} height={26} />
          Paddock
        </Link>
        <nav aria-label="Sections">
          {SECTIONS.map((each) => (
            <Link
              key={each.href}
              href={each.href}
              aria-current={each.section === (section || "models") ? "page" : undefined}
            >
              <Icon name={each.icon} size={18} />
              {each.label}
            </Link>
          ))}
          <a href="/docs" className="reference">
            <Icon name="book" size={18} />
            <span>
              API<span className="wide-only"> reference</span>
            </span>
          </a>
        </nav>
        <div className="row single preferences">
          <Segments<string> label="Theme" value={theme} options={THEMES} onChange={themeChoice.set} />
          {key && !refusal && <IconButton icon="leave" label="Sign out" onClick={() => setKey("")} />}
        </div>
      </header>
      <main id="content" ref={main} tabIndex={-1}>
        <Boundary key={page}>{refusal ? <SignIn refusal={refusal} /> : children}</Boundary>
      </main>
      <Toast />
    </div>
  );
}
