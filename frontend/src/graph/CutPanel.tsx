import type { Settings } from "@/api/types";
import { count, plural, shape } from "@/lib/format";
import { Button, Form, IconButton } from "@/ui/controls";
import { Notice, Problem } from "@/ui/states";
import { Meter } from "@/ui/surfaces";
import { settingsOf, whyInvalid, type Cut, type Port, type Preview } from "./cut";
import { ValueLink, type Controls } from "./Inspector";

/** What becomes of a cut. */
export interface Cutting {
  action: string;
  request: { isPending: boolean; error: Error | null };
  onSubmit: (settings: Settings) => void;
  /** Values that are likely to be wanted as outputs. */
  suggestions?: number[];
  /** Types of operator that the server lacks. */
  missing?: string[];
}

interface Props extends Cutting {
  cut: Cut;
  preview: Preview;
  controls: Controls;
  onChange: (cut: Cut) => void;
}

export function CutPanel({
  cut,
  preview,
  controls,
  onChange,
  action,
  request,
  onSubmit,
  suggestions = [],
  missing = [],
}: Props) {
  const { graph, places } = controls.program;
  const fault = whyInvalid(preview.inputs, cut.outputs);
  const kept = new Set(
    places.filter(({ operator }) => preview.kept.has(operator)).map(({ operator }) => operator.type),
  );
  const stillMissing = missing.filter((type) => kept.has(type));
  const offered = suggestions.filter((value) => !cut.outputs.some((port) => port.value === value));

  const describe = ({ value }: Port) => (
    <button type="button" className="graph-link small" onClick={() => controls.go(value)}>
      <span className="mono clip">{graph.values[value]!.name}</span>
      <span className="muted push">{shape(graph.values[value]!.shape)}</span>
    </button>
  );
  const chosen = (side: keyof Cut) =>
    cut[side].map((port, index) => (
      <div key={index} className="graph-port">
        <input
          className="mono"
          aria-label={`Name of ${side.slice(0, -1)} ${index + 1}`}
          value={port.name}
          onChange={(event) =>
            onChange({ ...cut, [side]: cut[side].with(index, { ...port, name: event.target.value }) })
          }
        />
        {side === "inputs" && !preview.inputs.includes(port) ? (
          <span className="small muted">No output needs it</span>
        ) : (
          describe(port)
        )}
        <IconButton
          icon="close"
          label={`Remove ${port.name}`}
          onClick={() => onChange({ ...cut, [side]: cut[side].toSpliced(index, 1) })}
        />
      </div>
    ));

  return (
    <Form className="graph-cut" onSubmit={() => onSubmit(settingsOf(graph, preview.inputs, cut.outputs))}>
      <h2>Inputs and outputs</h2>
      <p className="muted small">Select a link or an operator, and use it as an input or an output.</p>
      <h3>Inputs</h3>
      {preview.inputs
        .filter((port) => !cut.inputs.includes(port))
        .map(({ value }) => (
          <ValueLink key={value} value={value} controls={controls} />
        ))}
      {chosen("inputs")}
      <h3>Outputs</h3>
      {chosen("outputs")}
      {offered.length > 0 && <h3>Other likely outputs</h3>}
      {offered.map((value) => (
        <div key={value} className="row single">
          <ValueLink
            value={value}
            slot={controls.program.producers.get(value)?.operator.type.slice(0, 14)}
            controls={controls}
          />
          <IconButton
            icon="plus"
            label={`Add ${graph.values[value]!.name}`}
            onClick={() => controls.toggle?.("outputs", value)}
          />
        </div>
      ))}
      <Meter share={preview.keptCount / Math.max(1, places.length)} />
      <p className="small" role="status">
        Keeps {count(preview.keptCount)} of {plural(places.length, "operator")}, and prunes{" "}
        {count(places.length - preview.keptCount)}.
      </p>
      {stillMissing.length > 0 && (
        <Notice tone="warn">It still needs {stillMissing.join(", ")}, which Paddock lacks.</Notice>
      )}
      {fault && <p className="small bad">{fault}</p>}
      <Problem error={request.error} />
      <Button type="submit" className="primary" busy={request.isPending} disabled={!!fault}>
        {action}
      </Button>
    </Form>
  );
}
