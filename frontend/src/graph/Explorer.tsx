import { useMemo, useState, type ReactNode } from "react";
import type { Graph, Schemas } from "@/api/types";
import { Button, IconButton, Search } from "@/ui/controls";
import { Empty, Loading, Problem } from "@/ui/states";
import { preview, toggle, type Cut } from "./cut";
import { CutPanel, type Cutting } from "./CutPanel";
import { GraphCanvas } from "./GraphCanvas";
import { OperatorDetails, ValueDetails, type Controls } from "./Inspector";
import { Help, SearchResults, Slowest, Summary } from "./panels";
import { indexGraph, nameOf, timesOf, valuesIn, type Program, type Trail } from "./program";
import { sceneOf, type Subject } from "./scene";
import { useLayout } from "./useLayout";
import "./graph.css";

interface Props {
  graph: Graph;
  /** Goes at the start of the toolbar. */
  tools?: ReactNode;
  /** Goes in the side panel while nothing is selected. */
  about?: ReactNode;
  profile?: Schemas["Profile"];
  /** Absent if this graph cannot be cut. */
  cutting?: Cutting;
  /** Opens with a cut under way, which cannot be dismissed. */
  mustCut?: boolean;
}

/** A graph to move around in, inspect and cut. Give it a new key with each new graph. */
export default function Explorer({ graph, tools, about, profile, cutting, mustCut }: Props) {
  const program = useMemo(() => indexGraph(graph), [graph]);
  const [cut, setCut] = useState(() => (mustCut ? firstCut(program, cutting?.suggestions) : undefined));
  const [trail, setTrail] = useState<Trail>([]);
  const [selected, setSelected] = useState<Subject>();
  const [focus, setFocus] = useState<{ subject: Subject } | undefined>(
    () => cut?.outputs[0] && { subject: cut.outputs[0].value },
  );
  const [search, setSearch] = useState("");

  const block = trail.at(-1)?.block;
  const scene = useMemo(() => sceneOf(graph, block), [graph, block]);
  const { layout, error } = useLayout(scene);
  const times = useMemo(() => profile && timesOf(program, profile), [program, profile]);
  const previewed = useMemo(() => cut && preview(program, cut), [program, cut]);
  const missing = cutting?.missing;
  const marks = useMemo(
    () => ({ selected, times, cut, missing, kept: cut?.outputs.length ? previewed?.kept : undefined }),
    [selected, times, cut, missing, previewed],
  );

  const select = (subject: Subject | undefined, reveal: boolean) => {
    setSelected(subject);
    if (reveal && subject !== undefined) setFocus({ subject });
  };
  const controls: Controls = {
    program,
    cut,
    toggle: cutting && ((side, value) => setCut(toggle(program, cut ?? firstCut(program), side, value))),
    go: (subject) => {
      const place = placeOf(program, subject);
      setTrail(place?.trail ?? []);
      setSelected(subject);
      const isWeight = typeof subject === "number" && ["parameter", "constant"].includes(graph.values[subject]!.role);
      setFocus({ subject: isWeight && place ? place.operator : subject });
    },
  };

  return (
    <div className="card graph">
      <div className="row graph-tools">
        {tools}
        {cutting && !mustCut && (
          <Button icon="cut" aria-pressed={!!cut} onClick={() => setCut(cut ? undefined : firstCut(program))}>
            Cut
          </Button>
        )}
        <div className="push">
          <Search label="Find an operator or value" value={search} onChange={setSearch} />
        </div>
      </div>
      <div className="graph-stage">
        {error ? (
          <Problem error={error} />
        ) : !scene.nodes.length ? (
          <Empty icon="graph" title="There is nothing in this block" />
        ) : !layout ? (
          <Loading what="Laying out" />
        ) : (
          <GraphCanvas scene={scene} layout={layout} marks={marks} focus={focus} onSelect={select} />
        )}
        {trail.length > 0 && (
          <Button className="compact graph-up" icon="up" onClick={() => controls.go(trail.at(-1)!.operator)}>
            Out of {trail.map(({ operator }) => operator.type).join(" › ")}
          </Button>
        )}
      </div>
      <aside className="graph-side" aria-label="Details" tabIndex={0}>
        {search.trim() && <SearchResults search={search} controls={controls} />}
        {cutting && cut && previewed && (
          <CutPanel {...cutting} cut={cut} preview={previewed} controls={controls} onChange={setCut} />
        )}
        <div aria-live="polite">
          {selected !== undefined && (
            <header className="row single">
              <h2 className="grow wrap">{typeof selected === "number" ? nameOf(graph, selected) : selected.type}</h2>
              <IconButton icon="close" label="Clear the selection" onClick={() => setSelected(undefined)} />
            </header>
          )}
        </div>
        {typeof selected === "number" && <ValueDetails value={selected} controls={controls} />}
        {typeof selected === "object" && (
          <OperatorDetails
            operator={selected}
            time={times?.get(selected)}
            controls={controls}
            onOpen={(block) => {
              setTrail([...placeOf(program, selected)!.trail, { operator: selected, block }]);
              setSelected(undefined);
            }}
          />
        )}
        {selected === undefined && !cut && (
          <>
            {times ? <Slowest times={times} controls={controls} /> : <Summary controls={controls} />}
            {about}
            <Help />
          </>
        )}
      </aside>
    </div>
  );
}

/** The graph's own outputs, or else the best guess. */
function firstCut(program: Program, [guess]: number[] = []): Cut {
  const cut = { inputs: [], outputs: program.graph.outputs };
  return cut.outputs.length || guess === undefined ? cut : toggle(program, cut, "outputs", guess);
}

/** Where an operator is, or where a value is made. For a value that nothing makes, its first reader. */
function placeOf({ graph, places, producers }: Program, subject: Subject) {
  if (typeof subject !== "number") return places.find(({ operator }) => operator === subject);
  if (graph.values[subject]!.role === "input") return undefined;
  return producers.get(subject) ?? places.find(({ operator }) => valuesIn(operator.inputs).includes(subject));
}
