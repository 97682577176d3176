import type { Graph, Operator, Schemas } from "@/api/types";

export type Block = Schemas["GraphBlock"];

/** The nested blocks that lead to a place, outermost first. */
export type Trail = readonly { operator: Operator; block: Block }[];

export const valuesIn = (slots: Operator["inputs"]) => Object.values(slots).flat();

export function* walk(operators: Operator[], trail: Trail = []): Generator<{ operator: Operator; trail: Trail }> {
  for (const operator of operators) {
    yield { operator, trail };
    for (const block of operator.blocks) yield* walk(block.operators, [...trail, { operator, block }]);
  }
}

/** What an operator reads, with what its blocks take from outside. */
export function reads(operator: Operator): number[] {
  const values = new Set(valuesIn(operator.inputs));
  for (const block of operator.blocks) {
    const own = new Set([...block.arguments, ...block.operators.flatMap((inner) => valuesIn(inner.outputs))]);
    [...block.operators.flatMap(reads), ...block.results].forEach((value) => own.has(value) || values.add(value));
  }
  return [...values];
}

export interface Place {
  operator: Operator;
  trail: Trail;
}

/** A graph, with the look-ups that the views need. */
export interface Program {
  graph: Graph;
  places: Place[];
  producers: Map<number, Place>;
}

export function indexGraph(graph: Graph): Program {
  const places = [...walk(graph.operators)];
  const producers = new Map(
    places.flatMap((place) => valuesIn(place.operator.outputs).map((value) => [value, place] as const)),
  );
  return { graph, places, producers };
}

/** Values of an optimised graph have no names. */
export const nameOf = (graph: Graph, value: number) => graph.values[value]!.name || `#${value}`;

export const layerOf = (operator: Operator) => operator.origins[0]?.layer ?? "";

/** Each operator's time in nanoseconds. A loop or a branch has that of the operators inside it. */
export function timesOf({ places }: Program, profile: Schemas["Profile"]): Map<Operator, number> {
  const key = ({ block, index }: Schemas["SavedOperator"]) => `${block}/${index}`;
  const charged = new Map(profile.operators.map((entry) => [key(entry), entry.time_ns]));
  const times = new Map<Operator, number>();
  // Several steps of the engine may share one origin. Its time is shown once, on the one that stands for the most.
  for (const { operator, trail } of places.toSorted((a, b) => weight(b.operator) - weight(a.operator))) {
    const origin = operator.origins[0];
    const time = origin && charged.get(key(origin));
    if (!time) continue;
    charged.delete(key(origin));
    for (const owner of [operator, ...trail.map((step) => step.operator)])
      times.set(owner, (times.get(owner) ?? 0) + time);
  }
  return times;
}

const weight = (operator: Operator) => operator.origins.length + valuesIn(operator.inputs).length;
