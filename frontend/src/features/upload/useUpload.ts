import { useEffect, useRef, useState } from "react";
import { useChange } from "@/api/change";
import { ApiError, formOf, postForm, type Transfer } from "@/api/client";
import type { Schemas, Settings, Version } from "@/api/types";

export interface Upload {
  name: string;
  files: File[];
  stage: boolean;
  settings: Settings;
}

/** Refusals that choosing other inputs and outputs may overcome. */
const CURABLE = ["BAD_SETTINGS", "UNSUPPORTED_OPERATOR"];

function send({ name, files, stage, settings }: Upload, transfer: Transfer) {
  const form = formOf(files);
  form.append("settings", JSON.stringify(settings));
  return postForm<Version>(
    `/api/models/${encodeURIComponent(name)}/versions${stage ? "?stage=true" : ""}`,
    form,
    transfer,
  );
}

/** Uploads a version. If it is refused for what its program needs, `overview` then tells what the files hold. */
export function useUpload() {
  const [progress, setProgress] = useState({ inspecting: false, share: 0 });
  const [overview, setOverview] = useState<Schemas["Overview"]>();
  const running = useRef<AbortController>(null);
  useEffect(() => () => running.current?.abort(), []);

  const request = useChange("models", async (upload: Upload) => {
    const { signal } = (running.current = new AbortController());
    const transfer = (inspecting: boolean): Transfer => {
      setProgress({ inspecting, share: 0 });
      return { signal, onProgress: (share) => setProgress({ inspecting, share }) };
    };
    try {
      return await send(upload, transfer(false));
    } catch (refusal) {
      if (refusal instanceof ApiError && CURABLE.includes(refusal.code) && !overview) {
        // If this fails too, the refusal is still the better thing to show.
        await postForm<Schemas["Overview"]>("/api/inspect", formOf(upload.files), transfer(true)).then(
          setOverview,
          () => {},
        );
      }
      throw refusal;
    }
  });

  const cancel = () => {
    running.current?.abort();
    request.reset();
  };
  const reset = () => {
    cancel();
    setOverview(undefined);
  };
  return { request, progress, overview, cancel, reset };
}
