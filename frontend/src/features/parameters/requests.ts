import { useMutation, useQuery } from "@tanstack/react-query";
import { api, body, pathOf } from "@/api/client";
import { versionKey } from "@/api/models";
import type { Version } from "@/api/types";
import { save } from "@/lib/files";

export const useParameters = (version: Version) =>
  useQuery({
    queryKey: ["parameters", ...versionKey(version)],
    queryFn: async () =>
      (await body(api.GET("/api/models/{name}/versions/{version}/parameters", { params: { path: pathOf(version) } })))
        .parameters,
    staleTime: Infinity,
  });

export const useDownload = (version: Version) =>
  useMutation({
    mutationFn: async (name: string) => {
      const params = { path: pathOf(version), query: { name } };
      save(
        await body(api.GET("/api/models/{name}/versions/{version}/parameter.npy", { params, parseAs: "blob" })),
        `${name}.npy`,
      );
    },
  });
