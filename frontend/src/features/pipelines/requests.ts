import { useMutation, useQuery } from "@tanstack/react-query";
import { useChange } from "@/api/change";
import { api, body, encoded, formOf, timed } from "@/api/client";
import type { Pipeline } from "@/api/types";
import { asPicture } from "@/lib/files";

export const usePipelines = () =>
  useQuery({ queryKey: ["pipelines"], queryFn: async () => (await body(api.GET("/api/pipelines"))).pipelines });

export const usePipeline = (name: string) =>
  useQuery({
    queryKey: ["pipelines", name],
    queryFn: () => body(api.GET("/api/pipelines/{name}", { params: { path: { name } } })),
  });

export const useSavePipeline = () =>
  useChange("pipelines", (pipeline: Pipeline) =>
    api.PUT("/api/pipelines/{name}", { params: { path: { name: pipeline.name } }, body: pipeline }),
  );

export const deletePipeline = (name: string) => api.DELETE("/api/pipelines/{name}", { params: { path: { name } } });

/** The server draws the page where the browser cannot, or where the pipeline turns or flattens it. */
export const useRead = ({ name, page_orientation, unwarping }: Pipeline) =>
  useMutation({
    mutationFn: async (file: File) => {
      const picture = page_orientation || unwarping ? undefined : await asPicture(file);
      const params = { path: { name }, query: picture ? {} : { draw: true } };
      return {
        picture,
        ...(await timed(() => body(api.POST("/api/pipelines/{name}/predict", { params, ...encoded(formOf([file])) })))),
      };
    },
  });
