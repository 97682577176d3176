import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { api, body } from "./client";
import type { Traffic } from "./types";

const refetchInterval = 2000;

export const useHistory = (query: { window: "5m" | "1h"; model?: string; version?: number }) =>
  useQuery({
    queryKey: ["history", query],
    queryFn: () => body(api.GET("/api/monitor", { params: { query } })),
    placeholderData: keepPreviousData,
    refetchInterval,
  });

export const useDevices = () =>
  useQuery({ queryKey: ["devices"], queryFn: () => body(api.GET("/api/devices")), refetchInterval });

export const failures = (traffic: Traffic) => traffic.requests - traffic.outcomes.success;
export const failureShare = (traffic: Traffic) => (traffic.requests ? failures(traffic) / traffic.requests : null);
