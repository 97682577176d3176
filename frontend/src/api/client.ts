import createClient from "openapi-fetch";
import { createKeptStore, createStore } from "@/lib/store";
import type { Paths, VersionId } from "./types";

/** A refusal or a failure, in the server's terms. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    detail: string,
    readonly remedy: string,
  ) {
    super(detail);
  }
}

/** The key that every request carries. It is kept until the tab closes. */
export const apiKey = createKeptStore("sessionStorage", "paddock.key");

/** The server's last 401, until another key is tried. */
export const keyRefusal = createStore<ApiError | null>(null);

const credentials = (): [string, string][] => (apiKey.get() ? [["Authorization", `Bearer ${apiKey.get()}`]] : []);

const unreachable = () =>
  new ApiError(0, "UNREACHABLE", "The server did not answer.", "Check that Paddock is running, and try again.");

/** Reads a problem from /api, an error from /v2, or whatever a proxy sent in their place. */
function refusal(status: number, text: string): ApiError {
  let body: Partial<Record<"code" | "detail" | "remedy" | "error", string>> = {};
  try {
    body = { ...(JSON.parse(text) as object) };
  } catch {
    // The status is all that is known.
  }
  const detail = String(body.detail ?? body.error ?? `The server replied with status ${status}.`);
  const error = new ApiError(status, String(body.code ?? `HTTP ${status}`), detail, String(body.remedy ?? ""));
  if (status === 401) keyRefusal.set(error);
  return error;
}

async function send(request: Request): Promise<Response> {
  credentials().forEach(([name, value]) => request.headers.set(name, value));
  const reply = await fetch(request).catch((cause: unknown) => {
    throw request.signal.aborted ? cause : unreachable();
  });
  if (!reply.ok) throw refusal(reply.status, await reply.text());
  return reply;
}

/** The typed client. A status other than 2xx is thrown as an {@link ApiError}. */
export const api = createClient<Paths>({ baseUrl: location.origin, fetch: send });

export const body = async <T>(reply: Promise<{ data?: T }>) => (await reply).data as T;

export const pathOf = ({ model, version }: VersionId) => ({ name: model, version }) as { name: string; version: never };

/** Request options for a body that is already encoded. */
export const encoded = (content: string | FormData) => ({ body: content as never, bodySerializer: () => content });

export function formOf(files: File[]): FormData {
  const form = new FormData();
  files.forEach((file) => form.append("file", file, file.name));
  return form;
}

export interface Transfer {
  signal: AbortSignal;
  onProgress: (share: number) => void;
}

/** Posts a form through XMLHttpRequest, since fetch cannot tell how much it has sent. */
export function postForm<T>(path: string, form: FormData, { signal, onProgress }: Transfer): Promise<T> {
  return new Promise<string>((resolve, reject) => {
    signal.throwIfAborted();
    const request = new XMLHttpRequest();
    request.open("POST", path);
    credentials().forEach(([name, value]) => request.setRequestHeader(name, value));
    request.upload.onprogress = ({ loaded, total }) => onProgress(total ? loaded / total : 0);
    request.onload = () =>
      request.status < 300 ? resolve(request.responseText) : reject(refusal(request.status, request.responseText));
    request.onerror = () => reject(unreachable());
    request.onabort = () => reject(new DOMException("The upload was cancelled.", "AbortError"));
    signal.addEventListener("abort", () => request.abort());
    request.send(form);
  }).then((text) => JSON.parse(text) as T);
}

export async function timed<T>(call: () => Promise<T>): Promise<{ reply: T; ms: number }> {
  const start = performance.now();
  return { reply: await call(), ms: performance.now() - start };
}
