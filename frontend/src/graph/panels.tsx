import type { Operator } from "@/api/types";
import { count, matches, millis, plural } from "@/lib/format";
import { Facts, Swatch } from "@/ui/surfaces";
import { OperatorLink, ValueLink, type Controls } from "./Inspector";
import { layerOf } from "./program";
import { colourOf, FAMILIES } from "./scene";

const MOST_LISTED = 60;

export function SearchResults({ search, controls }: { search: string; controls: Controls }) {
  const { places, graph } = controls.program;
  const operators = places
    .map(({ operator }) => operator)
    .filter((operator) => matches(`${operator.type} ${layerOf(operator)}`, search));
  const values = [...graph.values.keys()].filter((value) => matches(graph.values[value]!.name, search));
  const heading = (found: unknown[], noun: string) => (
    <h3>
      {plural(found.length, noun)}
      {found.length > MOST_LISTED && `, of which the first ${MOST_LISTED}`}
    </h3>
  );
  if (!operators.length && !values.length)
    return <section className="muted">No operator, layer or value has that in its name.</section>;
  return (
    <section className="graph-results" aria-label="Search results">
      {operators.length > 0 && heading(operators, "operator")}
      <div>
        {operators.slice(0, MOST_LISTED).map((operator, index) => (
          <OperatorLink key={index} operator={operator} go={controls.go} />
        ))}
      </div>
      {values.length > 0 && heading(values, "value")}
      <div>
        {values.slice(0, MOST_LISTED).map((value) => (
          <ValueLink key={value} value={value} controls={controls} />
        ))}
      </div>
    </section>
  );
}

export function Slowest({ times, controls }: { times: Map<Operator, number>; controls: Controls }) {
  const slowest = [...times].sort(([, a], [, b]) => b - a).slice(0, 12);
  return (
    <section>
      <h3>Slowest operators</h3>
      <div>
        {slowest.map(([operator, time], index) => (
          <OperatorLink key={index} operator={operator} note={millis(time / 1e6)} go={controls.go} />
        ))}
      </div>
    </section>
  );
}

export function Summary({ controls }: { controls: Controls }) {
  const { graph, places } = controls.program;
  const colours = places.map(({ operator }) => colourOf(operator));
  const families = FAMILIES.map(([name, colour]) => ({
    name,
    colour,
    size: colours.filter((each) => each === colour).length,
  }));
  return (
    <>
      <section>
        <h2>{plural(places.length, "operator")}</h2>
        <ul className="graph-families">
          {families
            .filter(({ size }) => size)
            .map(({ name, colour, size }) => (
              <li key={name} className="row">
                <Swatch colour={colour} />
                {name}
                <span className="push muted number">{count(size)}</span>
              </li>
            ))}
        </ul>
      </section>
      {(
        [
          ["Inputs", graph.inputs],
          ["Outputs", graph.outputs],
        ] as const
      )
        .filter(([, ports]) => ports.length)
        .map(([title, ports]) => (
          <section key={title}>
            <h3>{title}</h3>
            <div>
              {ports.slice(0, MOST_LISTED).map(({ value }, index) => (
                <ValueLink key={index} value={value} controls={controls} />
              ))}
            </div>
          </section>
        ))}
    </>
  );
}

export const Help = () => (
  <section className="small">
    <h3>Moving around</h3>
    <Facts
      facts={{
        Pan: "Drag, or scroll",
        Zoom: "Ctrl and scroll, or pinch",
        Select: "Click an operator or a link, or use the arrow keys",
      }}
    />
  </section>
);
