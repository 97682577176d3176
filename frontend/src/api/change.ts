import { useMutation, useQueryClient } from "@tanstack/react-query";

/** A request that changes what is listed under `key`. It ends when the views of that have caught up. */
export function useChange<Reply, Argument = void>(key: string, request: (argument: Argument) => Promise<Reply>) {
  const cache = useQueryClient();
  return useMutation({ mutationFn: request, onSuccess: () => cache.invalidateQueries({ queryKey: [key] }) });
}
