import type { Graph, Operator, Schemas, Settings } from "@/api/types";
import { reads, valuesIn, walk, type Program } from "./program";

export type Port = Schemas["GraphPort"];

/** The values that the user chose, and the names to serve them by. */
export interface Cut {
  inputs: Port[];
  outputs: Port[];
}

export interface Preview {
  /** The inputs that the outputs need: chosen ones, and the graph's own. */
  inputs: Port[];
  /** The operators that stay, and the values that they use. */
  kept: Set<Operator | number>;
  keptCount: number;
}

/** Walks up from the outputs, and stops at the chosen inputs. The server also prunes inside the blocks that stay. */
export function preview({ graph, producers }: Program, cut: Cut): Preview {
  const fed = new Set(cut.inputs.map(({ value }) => value));
  const values = new Set(cut.outputs.map(({ value }) => value));
  const operators = new Set<Operator>();
  for (const value of values) {
    const operator = fed.has(value) ? undefined : producers.get(value)?.operator;
    if (!operator || operators.has(operator)) continue;
    operators.add(operator);
    reads(operator).forEach((read) => values.add(read));
  }
  const own = graph.inputs.filter(({ value }) => !fed.has(value));
  const inputs = [...own, ...cut.inputs].filter(({ value }) => values.has(value));
  const all = [...walk([...operators])].map(({ operator }) => operator);
  const inner = all
    .filter((operator) => !operators.has(operator))
    .flatMap((operator) => [...valuesIn(operator.inputs), ...valuesIn(operator.outputs)]);
  return { inputs, kept: new Set([...all, ...values, ...inner]), keptCount: all.length };
}

/** Adds a value to one side of a cut, or takes it out. */
export function toggle({ graph, producers }: Program, cut: Cut, side: keyof Cut, value: number): Cut {
  const others = cut[side].filter((port) => port.value !== value);
  if (others.length < cut[side].length) return { ...cut, [side]: others };
  // A bare %53 would make a poor name for a client to ask for.
  const name = graph.values[value]!.name.replace(
    /^%/,
    `${producers.get(value)?.operator.type.replace(/_$/, "") ?? "value"}_`,
  );
  return { ...cut, [side]: [...others, { name, value }] };
}

export function whyInvalid(inputs: Port[], outputs: Port[]): string | undefined {
  if (!outputs.length) return "Choose at least one output.";
  for (const ports of [inputs, outputs]) {
    const names = ports.map(({ name }) => name);
    if (names.includes("")) return "Give every input and output a name.";
    const repeated = names.find((name, index) => names.indexOf(name) !== index);
    if (repeated) return `The name “${repeated}” is used twice.`;
  }
}

export function settingsOf(graph: Graph, inputs: Port[], outputs: Port[]): Settings {
  const choice = (ports: Port[]) =>
    Object.fromEntries(ports.map(({ name, value }) => [name, graph.values[value]!.name]));
  return { inputs: choice(inputs), outputs: choice(outputs) };
}
