import { useMemo, useState } from "react";
import { useSignature, versionKey } from "@/api/models";
import type { Version } from "@/api/types";
import { shape } from "@/lib/format";
import { draftsOf, example, faults, type Draft, type Fill } from "@/lib/tensors";
import { Button, Field } from "./controls";
import { FilePicker } from "./DropZone";
import { Empty, Loading, Problem } from "./states";

const remembered = new Map<string, Draft[]>();

const examples = (inputs: Version["inputs"] = []) => inputs.map((spec) => example(spec, inputs));

/** A version's inputs. What was typed to try it is also there to profile and compare it. */
export function useDrafts(version: Version) {
  const key = versionKey(version).join("/");
  const [drafts, setDrafts] = useState(remembered.get(key));
  const initial = useMemo(() => examples(version.inputs), [version.inputs]);
  const set = (next: Draft[]) => {
    remembered.set(key, next);
    setDrafts(next);
  };
  return [drafts ?? initial, set] as const;
}

/** Stands in for a form until the version's inputs are known, and loads the version if it is idle. */
export function AwaitInputs({ version }: { version: Version }) {
  const { error } = useSignature(version);
  if (error) return <Problem error={error} />;
  if (version.state === "idle" || version.state === "loading") return <Loading what="Loading the version" />;
  return (
    <Empty icon="model" title={`This version is ${version.state === "failed" ? "not loadable" : version.state}`}>
      Its inputs are known once it has loaded.
    </Empty>
  );
}

export function TensorForm({
  version,
  drafts,
  onChange,
}: {
  version: Version;
  drafts: Draft[];
  onChange: (drafts: Draft[]) => void;
}) {
  const [error, setError] = useState<Error | null>(null);
  const open = async (file: File) => {
    const loaded = draftsOf(await file.text());
    setError(loaded ? null : new Error(`${file.name} is not an inference request in JSON.`));
    if (loaded) onChange(loaded);
  };
  if (!version.inputs) return <AwaitInputs version={version} />;
  return (
    <>
      {drafts.map((draft, index) => (
        <TensorFields
          key={index}
          draft={draft}
          declared={version.inputs?.find(({ name }) => name === draft.name)?.shape}
          onChange={(change) => onChange(drafts.with(index, { ...draft, ...change }))}
        />
      ))}
      {!drafts.length && <p className="muted">This version takes no inputs.</p>}
      <Problem error={error} />
      <div className="row">
        <FilePicker
          className="compact"
          label="Open a request file"
          accept=".json"
          onFiles={([file]) => void open(file!)}
        />
        <Button className="compact quiet" onClick={() => onChange(examples(version.inputs))}>
          Reset to the example
        </Button>
      </div>
    </>
  );
}

function TensorFields({
  draft,
  declared,
  onChange,
}: {
  draft: Draft;
  declared?: number[];
  onChange: (change: Partial<Draft>) => void;
}) {
  const fault = faults(draft);
  return (
    <fieldset className="stack tight" aria-label={draft.name}>
      <div className="row">
        <strong className="mono wrap">{draft.name}</strong>
        <span className="badge">
          {draft.datatype} {declared && shape(declared)}
        </span>
      </div>
      <div className="fields">
        <Field label="Shape" fault={fault.shape}>
          <input className="mono" value={draft.shape} onChange={(event) => onChange({ shape: event.target.value })} />
        </Field>
        <Field label="Fill with">
          <select value={draft.fill} onChange={(event) => onChange({ fill: event.target.value as Fill })}>
            <option value="random">Random, 0 to 1</option>
            <option value="zeros">Zeros</option>
            <option value="ones">Ones</option>
            <option value="values">Typed values</option>
          </select>
        </Field>
      </div>
      {draft.fill === "values" && (
        <Field label="Values" fault={fault.values}>
          <textarea
            className="mono"
            rows={draft.values.length > 60 ? 3 : 1}
            spellCheck={false}
            value={draft.values}
            onChange={(event) => onChange({ values: event.target.value })}
          />
        </Field>
      )}
    </fieldset>
  );
}
