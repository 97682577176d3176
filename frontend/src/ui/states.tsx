import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { ApiError } from "@/api/client";
import { Button } from "./controls";
import { Icon, type IconName } from "./Icon";

export function Loading({ what = "Loading" }: { what?: string }) {
  return (
    <div className="loading" role="status">
      <span className="spinner" />
      {what}…
    </div>
  );
}

export function Empty({
  icon,
  title,
  actions,
  children,
}: {
  icon: IconName;
  title: string;
  actions?: ReactNode;
  children?: ReactNode;
}) {
  return (
    <div className="empty">
      <span className="emblem">
        <Icon name={icon} size={24} />
      </span>
      <h2>{title}</h2>
      {children && <p>{children}</p>}
      {actions && <div className="row">{actions}</div>}
    </div>
  );
}

export function Notice({ tone = "info", children }: { tone?: "info" | "good" | "warn"; children: ReactNode }) {
  return (
    <div className={`notice ${tone}`} role="status">
      <Icon name={({ info: "info", good: "check", warn: "alert" } as const)[tone]} />
      <div className="grow">{children}</div>
    </div>
  );
}

/** An error's cause, remedy and code. */
export function Problem({ error, children }: { error: Error | null; children?: ReactNode }) {
  if (!error) return null;
  return (
    <div className="notice problem" role="alert">
      <Icon name="alert" />
      <div className="stack tight grow">
        <div>
          <strong>{error.message}</strong>
          {error instanceof ApiError && (
            <p>
              {error.remedy} <code className="bad">{error.code}</code>
            </p>
          )}
        </div>
        {children}
      </div>
    </div>
  );
}

/** Shows a query's data once it is there. If a refresh fails, the old data stays under a warning, unless it is gone. */
export function Loaded<T>({ query, children }: { query: UseQueryResult<T>; children: (data: T) => ReactNode }) {
  const { data, error } = query;
  if (error && (data === undefined || (error instanceof ApiError && error.status === 404))) {
    return (
      <Problem error={error}>
        <div>
          <Button className="compact" onClick={() => void query.refetch()}>
            Try again
          </Button>
        </div>
      </Problem>
    );
  }
  if (data === undefined) return <Loading />;
  return (
    <>
      {error && <Notice tone="warn">{error.message} What you see may be out of date.</Notice>}
      {children(data)}
    </>
  );
}
