import { useMutation } from "@tanstack/react-query";
import { api, body, encoded, formOf, pathOf, timed } from "@/api/client";
import type { Paths, Schemas, VersionId } from "@/api/types";
import { asPicture } from "@/lib/files";
import { parseExactly } from "@/lib/tensors";

const PREDICT = "/api/models/{name}/versions/{version}/predict";
export type PredictOptions = NonNullable<Paths[typeof PREDICT]["post"]["parameters"]["query"]>;

const versionPath = ({ model, version }: VersionId) => `models/${encodeURIComponent(model)}/versions/${version}`;
export const inferPath = (version: VersionId) => `/v2/${versionPath(version)}/infer`;

export function predictPath(version: VersionId, options: PredictOptions): string {
  const query = Object.entries(options).flatMap(([key, value]) => (value === undefined ? [] : [[key, String(value)]]));
  return `/api/${versionPath(version)}/predict${query.length ? `?${new URLSearchParams(query)}` : ""}`;
}

export const useInfer = (version: VersionId) =>
  useMutation({
    mutationFn: async (request: string) => {
      const options = { params: { path: pathOf(version) }, parseAs: "text", ...encoded(request) } as const;
      const { reply, ms } = await timed(() => body(api.POST("/v2/models/{name}/versions/{version}/infer", options)));
      return { ms, json: reply, outputs: (parseExactly(reply) as Schemas["InferResponse"]).outputs };
    },
  });

const predict = (version: VersionId, query: PredictOptions, content: string | FormData) =>
  timed(() => body(api.POST(PREDICT, { params: { path: pathOf(version), query }, ...encoded(content) })));

/** The server draws the picture where the browser cannot. */
export const usePredictPicture = (version: VersionId) =>
  useMutation({
    mutationFn: async ({ file, options }: { file: File; options: PredictOptions }) => {
      const picture = await asPicture(file);
      return { picture, ...(await predict(version, picture ? options : { ...options, draw: true }, formOf([file]))) };
    },
  });

export const usePredictTexts = (version: VersionId) =>
  useMutation({
    mutationFn: async (request: Schemas["Texts"]) => predict(version, {}, JSON.stringify(request)),
  });
