import { useMutation, useQuery } from "@tanstack/react-query";
import { api, body, encoded, pathOf } from "@/api/client";
import { versionKey } from "@/api/models";
import type { Version } from "@/api/types";

export const STAGES = ["pruned", "saved", "optimized"] as const;
export type Stage = (typeof STAGES)[number];

export const useGraph = (version: Version, stage: Stage) =>
  useQuery({
    queryKey: ["graph", ...versionKey(version), stage],
    queryFn: () =>
      body(
        api.GET("/api/models/{name}/versions/{version}/graph", { params: { path: pathOf(version), query: { stage } } }),
      ),
    staleTime: Infinity,
  });

export const usePasses = (version: Version) =>
  useQuery({
    queryKey: ["passes", ...versionKey(version)],
    queryFn: () => body(api.GET("/api/models/{name}/versions/{version}/passes", { params: { path: pathOf(version) } })),
    staleTime: Infinity,
  });

const PROFILED_RUNS = 3;

/** The fastest of a few runs, since the first meets cold caches. */
export const useProfile = (version: Version) =>
  useMutation({
    mutationFn: async (request: string) => {
      const run = () =>
        body(
          api.POST("/api/models/{name}/versions/{version}/profile", {
            params: { path: pathOf(version) },
            ...encoded(request),
          }),
        );
      let best = await run();
      for (let runs = 1; runs < PROFILED_RUNS; runs++) {
        const next = await run();
        if (next.total_ns < best.total_ns) best = next;
      }
      return best;
    },
  });
