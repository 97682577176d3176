import { lazy, useState } from "react";
import { Link } from "wouter";
import { useModels } from "@/api/models";
import { useDevices } from "@/api/monitor";
import type { Schemas, Settings, Version } from "@/api/types";
import { bytes, count, plural, words } from "@/lib/format";
import { nameFault } from "@/lib/names";
import { modelUrl, useParam } from "@/lib/url";
import { Button, Checkbox, Field, Form } from "@/ui/controls";
import { DropZone } from "@/ui/DropZone";
import { Icon } from "@/ui/Icon";
import { Notice, Problem } from "@/ui/states";
import { Card, Facts, Meter, PageHeader } from "@/ui/surfaces";
import { VersionSummary } from "@/ui/version";
import { suggestName } from "./suggestName";
import { useUpload, type Upload } from "./useUpload";

const Explorer = lazy(() => import("@/graph/Explorer"));

const TASKS: Schemas["TaskKind"][] = [
  "image-classification",
  "object-detection",
  "semantic-segmentation",
  "text-detection",
  "text-recognition",
  "textline-orientation",
  "text-classification",
  "text-embedding",
];
const FILES_LISTED = 6;

export function UploadPage() {
  const [target] = useParam("model");
  const [upload, setUpload] = useState<Upload>({ name: target, files: [], stage: false, settings: {} });
  const [named, setNamed] = useState(!!target);
  const [cutWanted, setCutWanted] = useState(false);
  const { request, progress, overview, cancel, reset } = useUpload();

  const choose = (files: File[]) => {
    reset();
    setCutWanted(false);
    setUpload({ ...upload, files, name: named ? upload.name : suggestName(files) });
  };
  const progressCard = request.isPending && <Progress {...progress} total={sizeOf(upload.files)} onCancel={cancel} />;

  if (request.data) return <Found version={request.data} onAnother={() => choose([])} />;

  if (overview && (cutWanted || !overview.fetches.length)) {
    const { graph, likely_outputs, missing_operators } = overview;
    return (
      <>
        <PageHeader
          title="Choose inputs and outputs"
          about={
            cutWanted
              ? "Cut off the operators in red, which Paddock lacks."
              : "These files name no outputs, as is usual for a training checkpoint. The likeliest one is chosen; what is faded will be pruned."
          }
        >
          <Button onClick={() => choose(upload.files)}>Back</Button>
        </PageHeader>
        {progressCard}
        <Explorer
          graph={graph}
          mustCut
          cutting={{
            action: "Create the version",
            request: {
              isPending: request.isPending,
              error: request.variables?.settings.outputs ? request.error : null,
            },
            onSubmit: (cut) => request.mutate({ ...upload, settings: { ...upload.settings, ...cut } }),
            suggestions: likely_outputs
              .map((name) => graph.values.findIndex((value) => value.name === name && value.selectable))
              .filter((value) => value >= 0),
            missing: missing_operators,
          }}
        />
      </>
    );
  }

  return (
    <div className="stack reading">
      <PageHeader title="Upload a model" about="It is checked, loaded and warmed before it takes any traffic." />
      <DropZone
        many
        slim={upload.files.length > 0}
        icon="upload"
        onFiles={choose}
        title={upload.files.length ? "Drop others to replace these" : "Drop files, a folder or an archive"}
        hint="They are recognised by content, whatever their names."
      />
      {upload.files.length === 0 ? (
        <Accepted />
      ) : (
        <Form onSubmit={() => request.mutate(upload)}>
          <Card title={`${plural(upload.files.length, "file")}, ${bytes(sizeOf(upload.files))}`}>
            <FileList files={upload.files} />
            <fieldset className="stack" disabled={request.isPending}>
              <Options
                upload={upload}
                onChange={(next) => {
                  setNamed(named || next.name !== upload.name);
                  setUpload(next);
                }}
              />
            </fieldset>
          </Card>
          <Problem error={request.error}>
            {!!overview?.missing_operators.length && (
              <>
                <ul className="row" aria-label="Missing operators">
                  {overview.missing_operators.map((type) => (
                    <li key={type} className="badge mono">
                      {type}
                    </li>
                  ))}
                </ul>
                <div>
                  <Button icon="cut" onClick={() => setCutWanted(true)}>
                    Cut them off in the graph
                  </Button>
                </div>
              </>
            )}
          </Problem>
          {progressCard || (
            <div>
              <Button
                type="submit"
                className="primary"
                icon="upload"
                disabled={!upload.name || !!nameFault(upload.name)}
              >
                Upload
              </Button>
            </div>
          )}
        </Form>
      )}
    </div>
  );
}

const sizeOf = (files: File[]) => files.reduce((sum, file) => sum + file.size, 0);

const Accepted = () => (
  <Card title="What you can upload">
    <Facts
      facts={{
        "Paddle 3": (
          <>
            <code>inference.json</code> and <code>inference.pdiparams</code>
          </>
        ),
        "Paddle 1 and 2": (
          <>
            <code>.pdmodel</code> or <code>__model__</code>, with its parameters
          </>
        ),
        Checkpoints: (
          <>
            What <code>paddle.static.save</code> wrote. You then choose the outputs.
          </>
        ),
        "For pictures": (
          <>
            Add <code>inference.yml</code> to get labels, boxes, masks or text
          </>
        ),
        Archives: "zip, tar and tar.gz",
      }}
    />
  </Card>
);

function FileList({ files }: { files: File[] }) {
  return (
    <ul className="stack tight" aria-label="Chosen files">
      {files.slice(0, FILES_LISTED).map((file, index) => (
        <li key={index} className="row single">
          <span className="mono clip grow">{file.name}</span>
          <span className="muted small number">{bytes(file.size)}</span>
        </li>
      ))}
      {files.length > FILES_LISTED && <li className="muted small">and {count(files.length - FILES_LISTED)} more</li>}
    </ul>
  );
}

function Options({ upload, onChange }: { upload: Upload; onChange: (upload: Upload) => void }) {
  const exists = useModels().data?.some(({ name }) => name === upload.name);
  const devices = useDevices().data?.devices ?? [];
  const set = (settings: Settings) => onChange({ ...upload, settings: { ...upload.settings, ...settings } });
  return (
    <>
      <div className="fields">
        <Field
          label="Model name"
          fault={nameFault(upload.name)}
          hint={exists ? "Adds a version to this model." : "Makes a new model."}
        >
          <input
            value={upload.name}
            autoComplete="off"
            onChange={(event) => onChange({ ...upload, name: event.target.value })}
          />
        </Field>
        <Field label="Device">
          <select
            value={upload.settings.device ?? ""}
            onChange={(event) => set({ device: event.target.value || undefined })}
          >
            <option value="">Automatic</option>
            {devices.map(({ name }) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        </Field>
        <Field label="Task" hint="For files with no configuration.">
          <select
            value={upload.settings.task ?? ""}
            onChange={(event) => set({ task: TASKS.find((task) => task === event.target.value) })}
          >
            <option value="">From the files</option>
            {TASKS.map((task) => (
              <option key={task} value={task}>
                {words(task)}
              </option>
            ))}
          </select>
        </Field>
      </div>
      <Checkbox
        label="Stage it: no traffic until it is promoted"
        checked={upload.stage}
        onChange={(stage) => onChange({ ...upload, stage })}
      />
    </>
  );
}

function Progress({
  inspecting,
  share,
  total,
  onCancel,
}: {
  inspecting: boolean;
  share: number;
  total: number;
  onCancel: () => void;
}) {
  const sent = share >= 1;
  const text = inspecting
    ? "Looking inside the files"
    : sent
      ? "Checking, loading and warming the model"
      : `Sent ${bytes(share * total)} of ${bytes(total)}`;
  return (
    <Card>
      <div className="row single">
        <span className="spinner" />
        <span className="grow">{text}</span>
        {/* Once the server has every byte, it stores the version whether or not anyone is waiting. */}
        <Button disabled={sent && !inspecting} onClick={onCancel}>
          Cancel
        </Button>
      </div>
      <div role="progressbar" aria-label="Upload" aria-valuenow={Math.round(share * 100)}>
        <Meter share={share} />
      </div>
    </Card>
  );
}

function Found({ version, onAnother }: { version: Version; onAnother: () => void }) {
  const url = (tab: string) => modelUrl(version.model, tab, version.version);
  return (
    <>
      <PageHeader title="Uploaded">
        <Button onClick={onAnother}>Upload another</Button>
        <Link className="button" href={url("graph")}>
          <Icon name="graph" />
          See the graph
        </Link>
        <Link className="button primary" href={url("try")}>
          <Icon name="play" />
          Try it
        </Link>
      </PageHeader>
      <Notice tone="good">
        <strong>
          Version {version.version} of {version.model} is {version.staged ? "staged" : "serving"}.
        </strong>
        {version.staged && " It answers only under its own number until it is promoted."}
      </Notice>
      <VersionSummary version={version} />
    </>
  );
}
