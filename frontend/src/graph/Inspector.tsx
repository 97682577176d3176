import type { Operator } from "@/api/types";
import { attribute, count, elementCount, millis, plural, shape, words } from "@/lib/format";
import { Button } from "@/ui/controls";
import { Facts, Swatch } from "@/ui/surfaces";
import type { Cut } from "./cut";
import { layerOf, nameOf, valuesIn, type Block, type Program } from "./program";
import { colourOf, type Subject } from "./scene";

/** What the parts of the side panel can do. */
export interface Controls {
  program: Program;
  go: (subject: Subject) => void;
  /** Present while inputs and outputs are being chosen. */
  cut?: Cut;
  /** Absent where the graph cannot be cut. */
  toggle?: (side: keyof Cut, value: number) => void;
}

export function OperatorLink({ operator, note, go }: { operator: Operator; note?: string; go: Controls["go"] }) {
  return (
    <button type="button" className="graph-link" onClick={() => go(operator)}>
      <Swatch colour={colourOf(operator)} />
      <strong>{operator.type}</strong>
      <span className="muted small clip grow">{layerOf(operator)}</span>
      {note && <span className="small number">{note}</span>}
    </button>
  );
}

export function ValueLink({ value, slot, controls }: { value: number; slot?: string; controls: Controls }) {
  const { graph } = controls.program;
  const { kind, datatype, shape: sizes } = graph.values[value]!;
  return (
    <button type="button" className="graph-link" onClick={() => controls.go(value)}>
      {slot && !/^\d+$/.test(slot) && <span className="muted small">{slot}</span>}
      <span className="mono clip grow">{nameOf(graph, value)}</span>
      <span className="muted small number">{kind === "tensor" ? `${datatype ?? ""} ${shape(sizes)}` : kind}</span>
    </button>
  );
}

export function CutButtons({ value, controls: { program, cut, toggle } }: { value: number; controls: Controls }) {
  const { selectable, role } = program.graph.values[value]!;
  if (!toggle || !selectable) return null;
  return (
    <div className="row">
      {(["inputs", "outputs"] as const)
        .filter((side) => side === "outputs" || role !== "input")
        .map((side) => (
          <Button
            key={side}
            className="compact"
            aria-pressed={!!cut?.[side].some((port) => port.value === value)}
            onClick={() => toggle(side, value)}
          >
            Use as {side.slice(0, -1)}
          </Button>
        ))}
    </div>
  );
}

interface OperatorProps {
  operator: Operator;
  time?: number;
  controls: Controls;
  onOpen: (block: Block) => void;
}

export function OperatorDetails({ operator, time, controls, onOpen }: OperatorProps) {
  const [origin] = operator.origins;
  const attributes = Object.entries(operator.attributes).sort(([a], [b]) => a.localeCompare(b));
  const [result] = valuesIn(operator.outputs);
  const standsFor = operator.origins.map(({ type }) => type).join(", ");
  return (
    <>
      <section>
        <Facts
          facts={{
            Layer: layerOf(operator),
            "In the file": origin && `Block ${origin.block}, operator ${origin.index}`,
            "Stands for": standsFor !== operator.type && standsFor,
            Time: time !== undefined && millis(time / 1e6),
          }}
        />
        {result !== undefined && <CutButtons value={result} controls={controls} />}
        {operator.blocks.map((block, index) => (
          <Button key={index} icon="graph" onClick={() => onOpen(block)}>
            Open block {index + 1}: {plural(block.operators.length, "operator")}
          </Button>
        ))}
      </section>
      {attributes.length > 0 && (
        <section className="graph-attributes">
          <h3>Attributes</h3>
          <Facts
            facts={Object.fromEntries(
              attributes.map(([name, value]) => [name, <code key={name}>{attribute(value)}</code>]),
            )}
          />
        </section>
      )}
      {(["inputs", "outputs"] as const)
        .filter((side) => valuesIn(operator[side]).length)
        .map((side) => (
          <section key={side}>
            <h3>{words(side)}</h3>
            <div>
              {Object.entries(operator[side]).flatMap(([slot, values]) =>
                values.map((value, index) => (
                  <ValueLink key={`${slot} ${index}`} value={value} slot={slot} controls={controls} />
                )),
              )}
            </div>
          </section>
        ))}
    </>
  );
}

export function ValueDetails({ value, controls }: { value: number; controls: Controls }) {
  const { graph, producers, places } = controls.program;
  const { role, kind, datatype, shape: sizes, inferred } = graph.values[value]!;
  const producer = producers.get(value)?.operator;
  const readers = places.map(({ operator }) => operator).filter(({ inputs }) => valuesIn(inputs).includes(value));
  return (
    <>
      <section>
        <Facts
          facts={{
            Role: words(role),
            Type: kind === "tensor" ? datatype : words(kind),
            Shape: kind === "tensor" && `${shape(sizes)}, ${inferred ? "inferred" : "as declared"}`,
            Elements: sizes?.every((size) => size >= 0) && count(elementCount(sizes)),
            "Served as": [...graph.inputs, ...graph.outputs]
              .filter((port) => port.value === value)
              .map(({ name }) => name)
              .join(", "),
          }}
        />
        <CutButtons value={value} controls={controls} />
      </section>
      {producer && (
        <section>
          <h3>Made by</h3>
          <OperatorLink operator={producer} go={controls.go} />
        </section>
      )}
      {readers.length > 0 && (
        <section>
          <h3>Read by</h3>
          <div>
            {readers.map((reader, index) => (
              <OperatorLink key={index} operator={reader} go={controls.go} />
            ))}
          </div>
        </section>
      )}
    </>
  );
}
