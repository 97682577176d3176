import { render } from "@testing-library/react";
import userEvent from "@testing-library/user-event";
import { vi } from "vitest";
import type { Model, Traffic, Version } from "@/api/types";
import { App } from "@/app/App";

type Route = object | ((request: Request) => object);

export const problem = (status: number, code: string, detail: string, remedy: string) =>
  Response.json({ code, detail, remedy }, { status });

/** Opens the app at a path, against a server that has only these routes, such as `GET /api/models`. */
export function open(path: string, routes: Record<string, Route>) {
  const sent: { route: string; body: string }[] = [];
  vi.stubGlobal("fetch", async (request: Request) => {
    const route = `${request.method} ${new URL(request.url).pathname}`;
    if (request.method !== "GET") sent.push({ route, body: await request.text() });
    const found = routes[route] ?? problem(404, "NOT_FOUND", `There is no ${route}.`, "");
    const reply: unknown = typeof found === "function" ? found(request) : found;
    return reply instanceof Response ? reply : Response.json(reply);
  });
  history.replaceState(null, "", path);
  render(<App />);
  return { user: userEvent.setup(), sent };
}

const traffic: Traffic = {
  requests: 0,
  requests_per_second: 0,
  outcomes: { success: 0, refused: 0, overloaded: 0, timeout: 0, error: 0 },
  p50_ms: null,
  p95_ms: null,
  p99_ms: null,
  queue_ms: null,
  compute_ms: null,
  batch_size: null,
};

/** A model whose first version is the default. Each test gives its own name, since typed inputs are remembered by it. */
export function model(name: string, ...versions: Partial<Version>[]): Model {
  return {
    name,
    default_version: 1,
    pinned_version: null,
    rollback_version: null,
    aliases: {},
    canary: null,
    shadow: null,
    unloaded: false,
    traffic,
    versions: versions.map((version, index) => ({
      model: name,
      version: index + 1,
      state: "ready",
      staged: index > 0,
      created: "2026-01-01T00:00:00Z",
      size_bytes: 10,
      settings: {},
      inputs: [],
      outputs: [],
      ...version,
    })),
  };
}
