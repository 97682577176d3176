import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { save } from "@/lib/files";
import { api, body, pathOf } from "./client";
import type { Model, Settings, Version, VersionId } from "./types";

const refetchInterval = 3000;

export const useModels = () =>
  useQuery({
    queryKey: ["models"],
    queryFn: async () => (await body(api.GET("/api/models"))).models,
    refetchInterval,
  });

export const useModel = (name: string) =>
  useQuery({
    queryKey: ["models", name],
    queryFn: () => body(api.GET("/api/models/{name}", { params: { path: { name } } })),
    refetchInterval,
  });

/** A deleted model's name and numbers can come back, so the time of creation is part of a version's identity. */
export const versionKey = (version: Version) => [version.model, version.version, version.created];

export const useFiles = (version: Version) =>
  useQuery({
    queryKey: ["files", ...versionKey(version)],
    queryFn: async () =>
      (await body(api.GET("/api/models/{name}/versions/{version}", { params: { path: pathOf(version) } }))).files ?? [],
    staleTime: Infinity,
  });

/** A version that has not loaded since the server started has no signature yet. Asking for its metadata loads it. */
export function useSignature(version: Version) {
  const cache = useQueryClient();
  return useQuery({
    queryKey: ["signature", ...versionKey(version)],
    queryFn: async () => {
      const reply = await body(api.GET("/v2/models/{name}/versions/{version}", { params: { path: pathOf(version) } }));
      await cache.invalidateQueries({ queryKey: ["models"] });
      return reply;
    },
    enabled: version.state === "idle" && !version.inputs,
  });
}

/** The version that answers by default, or else the newest. */
export const leadingVersion = (model: Model) =>
  model.versions.find(({ version }) => version === model.default_version) ?? model.versions.at(-1);

export const derive = (source: VersionId, settings: Settings) =>
  body(api.POST("/api/models/{name}/versions/{version}/derive", { params: { path: pathOf(source) }, body: settings }));

export const deleteModel = (name: string) => api.DELETE("/api/models/{name}", { params: { path: { name } } });

export const deleteVersion = (version: VersionId) =>
  api.DELETE("/api/models/{name}/versions/{version}", { params: { path: pathOf(version) } });

export const useExport = () =>
  useMutation({
    mutationFn: async (version: VersionId) => {
      const params = { path: pathOf(version) };
      const zip = await body(api.GET("/api/models/{name}/versions/{version}/export", { params, parseAs: "blob" }));
      save(zip, `${version.model}-${version.version}.zip`);
    },
  });
