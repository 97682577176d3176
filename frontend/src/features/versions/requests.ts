import { useMutation } from "@tanstack/react-query";
import { useChange } from "@/api/change";
import { api, body, encoded, pathOf } from "@/api/client";
import type { Schemas, VersionId } from "@/api/types";
import { toast } from "@/ui/Toast";

/** The changes that a model's routing allows. Each resolves to the words that confirm it. */
export function routing(name: string) {
  const params = { path: { name } };
  const saying = (words: string, request: Promise<unknown>) => request.then(() => words);
  return {
    promote: (version: number) =>
      saying(
        `Version ${version} is the default`,
        api.POST("/api/models/{name}/versions/{version}/promote", {
          params: { path: pathOf({ model: name, version }) },
        }),
      ),
    rollBack: () => saying("Rolled back", api.POST("/api/models/{name}/rollback", { params })),
    pin: (version: number) =>
      saying(`Version ${version} is pinned`, api.PUT("/api/models/{name}/pin", { params, body: { version } })),
    unpin: () => saying("The pin is removed", api.DELETE("/api/models/{name}/pin", { params })),
    setAlias: (alias: string, version: number) =>
      saying(
        `${alias} now names version ${version}`,
        api.PUT("/api/models/{name}/aliases/{alias}", { params: { path: { name, alias } }, body: { version } }),
      ),
    removeAlias: (alias: string) =>
      saying(
        "The alias is removed",
        api.DELETE("/api/models/{name}/aliases/{alias}", { params: { path: { name, alias } } }),
      ),
    setCanary: (canary: Schemas["Canary"]) =>
      saying("The canary is set", api.PUT("/api/models/{name}/canary", { params, body: canary })),
    endCanary: () => saying("The canary has ended", api.DELETE("/api/models/{name}/canary", { params })),
    setShadow: (shadow: Schemas["ShadowChoice"]) =>
      saying("The shadow has started", api.PUT("/api/models/{name}/shadow", { params, body: shadow })),
    endShadow: () => saying("The shadow has ended", api.DELETE("/api/models/{name}/shadow", { params })),
  };
}

export const useRouting = (name: string) =>
  useChange("models", (change: (to: ReturnType<typeof routing>) => Promise<string>) =>
    change(routing(name)).then(toast),
  );

export const useCompare = (candidate: VersionId) =>
  useMutation({
    mutationFn: ({ request, ...query }: { request: string; version: number; rtol: number; atol: number }) =>
      body(
        api.POST("/api/models/{name}/versions/{version}/compare", {
          params: { path: pathOf(candidate), query },
          ...encoded(request),
        }),
      ),
  });
