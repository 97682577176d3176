import { useQuery } from "@tanstack/react-query";
import { useChange } from "@/api/change";
import { api, apiKey, body } from "@/api/client";
import type { Schemas } from "@/api/types";

export const AUDIT_PAGE = 50;

export const useAccess = () => useQuery({ queryKey: ["access"], queryFn: () => body(api.GET("/api/access")) });

export const useKeys = () =>
  useQuery({ queryKey: ["access", "keys"], queryFn: async () => (await body(api.GET("/api/keys"))).keys });

export const useAudit = (before?: number) =>
  useQuery({
    queryKey: ["access", "audit", before],
    queryFn: async () =>
      (await body(api.GET("/api/audit", { params: { query: { limit: AUDIT_PAGE, before } } }))).entries,
  });

/** The first key closes the server, so the tab takes it before it asks for anything else. */
export const useCreateKey = (first: boolean) =>
  useChange("access", async (request: Schemas["KeyRequest"]) => {
    const made = await body(api.POST("/api/keys", { body: request }));
    if (first) apiKey.set(made.secret);
    return made;
  });

export const useRevokeKey = (id: string) =>
  useChange("access", () => api.DELETE("/api/keys/{id}", { params: { path: { id } } }));
