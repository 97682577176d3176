import { useState } from "react";
import { Link, useLocation } from "wouter";
import { leadingVersion, useModels } from "@/api/models";
import type { Model, Pipeline, Schemas } from "@/api/types";
import { nameFault } from "@/lib/names";
import { pipelineUrl } from "@/lib/url";
import { Field } from "@/ui/controls";
import { Dialog } from "@/ui/Dialog";
import { Notice, Problem } from "@/ui/states";
import { usePipelines, useSavePipeline } from "./requests";
import { STEPS } from "./Steps";

const TUNING = [
  { key: "thresh", label: "Pixel threshold", min: 0, max: 1, step: "any" },
  { key: "box_thresh", label: "Box threshold", min: 0, max: 1, step: "any" },
  { key: "unclip_ratio", label: "Box growth", min: 0, max: 10, step: "any" },
  { key: "score_thresh", label: "Least line score", min: 0, max: 1, step: "any" },
  { key: "max_side_limit", label: "Longest side", min: 1, max: 32767, step: 1 },
  { key: "limit_side_len", label: "Side limit", min: 1, max: 32767, step: 1 },
] as const;

/** The model that has this task, or else one that is named as PaddleOCR names them. */
function guess(models: Model[], kind: Schemas["TaskKind"], word: string): string {
  const named = new RegExp(`(^|[_.-])${word}($|[_.-])`, "i");
  return (
    (models.find((model) => leadingVersion(model)?.task?.kind === kind) ?? models.find(({ name }) => named.test(name)))
      ?.name ?? ""
  );
}

/** Assembles a pipeline, or changes `existing`. */
export function PipelineDialog({ existing, onClose }: { existing?: Pipeline; onClose: () => void }) {
  const [, navigate] = useLocation();
  const { data: models = [], error, isSuccess } = useModels();
  const pipelines = usePipelines().data;
  const saving = useSavePipeline();
  const [changes, setChanges] = useState<Partial<Pipeline>>({});
  const guessed = {
    name: "ocr",
    type: "ocr",
    detector: guess(models, "text-detection", "det"),
    recognizer: guess(models, "text-recognition", "rec"),
  } as const;
  const pipeline: Pipeline = { ...(existing ?? guessed), ...changes };
  const set = (change: Partial<Pipeline>) => setChanges({ ...changes, ...change });
  const taken = !existing && saving.isIdle && pipelines?.some(({ name }) => name === pipeline.name);
  const fault = taken ? "A pipeline has this name already." : nameFault(pipeline.name);
  const onSuccess = () => {
    onClose();
    navigate(pipelineUrl(pipeline.name));
  };

  return (
    <Dialog
      title={existing ? `Edit ${existing.name}` : "Assemble an OCR pipeline"}
      action="Save"
      request={saving}
      onClose={onClose}
      disabled={!pipeline.name || !!fault || !pipeline.detector || !pipeline.recognizer}
      onSubmit={() => saving.mutate(pipeline, { onSuccess })}
    >
      <Problem error={error} />
      {isSuccess && models.length < 2 && (
        <Notice>
          First <Link href="/upload">upload</Link> a detector and a recogniser, such as PP-OCR's.
        </Notice>
      )}
      {!existing && (
        <Field label="Name" fault={fault}>
          <input value={pipeline.name} onChange={(event) => set({ name: event.target.value })} />
        </Field>
      )}
      <div className="fields">
        {STEPS.toSorted((a, b) => +b.required - +a.required).map(({ role, label, required }) => (
          <Field key={role} label={label}>
            <select value={pipeline[role] ?? ""} onChange={(event) => set({ [role]: event.target.value || undefined })}>
              <option value="">{required ? "Choose a model" : "None"}</option>
              {models.map(({ name }) => (
                <option key={name}>{name}</option>
              ))}
            </select>
          </Field>
        ))}
      </div>
      <details>
        <summary>Thresholds and sizes</summary>
        <div className="fields">
          {TUNING.map(({ key, label, ...limits }) => (
            <Field key={key} label={label}>
              <input
                type="number"
                placeholder="Default"
                {...limits}
                value={pipeline[key] ?? ""}
                onChange={({ target }) => set({ [key]: target.value === "" ? undefined : target.valueAsNumber })}
              />
            </Field>
          ))}
          <Field label="The side limit is">
            <select
              value={pipeline.limit_type ?? "min"}
              onChange={(event) => set({ limit_type: event.target.value as Pipeline["limit_type"] })}
            >
              <option value="min">The least short side</option>
              <option value="max">The most long side</option>
              <option value="resize_long">The exact long side</option>
            </select>
          </Field>
        </div>
      </details>
    </Dialog>
  );
}
