import type { Graph, Operator } from "@/api/types";
import { shape } from "@/lib/format";
import type { Colour } from "@/lib/theme";
import { nameOf, reads, valuesIn, type Block } from "./program";

/** What is selected: an operator, or a value by its position. */
export type Subject = Operator | number;

export interface SceneNode {
  kind: "operator" | "input" | "output";
  subject: Subject;
  title: string;
  /** The shapes of its weights. */
  detail: string;
  colour: Colour;
  width: number;
  height: number;
}

/** One block of a graph, as boxes and links. */
export interface Scene {
  nodes: SceneNode[];
  links: { from: number; to: number; value: number; label: string }[];
  /** The node that gives each value. */
  sources: Map<number, number>;
}

export const FAMILIES: [name: string, colour: Colour, types: RegExp][] = [
  ["Branches and loops", "red", /^(if|while|loop|conditional_block|recurrent)$/],
  [
    "Layers",
    "blue",
    /conv|mat_?mul|^(mul|fc|bmm|mv|addmm|einsum)$|linear$|embedding|lookup_table|lstm|gru|rnn|attention/,
  ],
  ["Normalisation", "green", /norm/],
  ["Activations", "amber", /elu|sigmoid|tanh|softmax|swish|silu|mish|softplus/],
  ["Pooling and resizing", "cyan", /pool|interp|resize|roi/],
  [
    "Arithmetic",
    "violet",
    /^(element|add|sub|multiply|div|scale|pow|sum|mean|max|min|reduce|exp$|log$|r?sqrt|clip|abs)/,
  ],
  ["Shapes and the rest", "grey", /^/],
];

export const colourOf = (operator: Operator) => FAMILIES.find(([, , types]) => types.test(operator.type))![1];

const clip = (text: string, length: number) => (text.length > length ? `${text.slice(0, length - 1)}…` : text);

function node(
  kind: SceneNode["kind"],
  subject: Subject,
  fullTitle: string,
  fullDetail: string,
  colour: Colour,
): SceneNode {
  const [title, detail] = [clip(fullTitle, 32), clip(fullDetail, 34)];
  const width = 2 * Math.ceil(Math.max(96, title.length * 7.4 + 34, detail.length * 6.3 + 30) / 2);
  return { kind, subject, title, detail, colour, width, height: detail ? 46 : 30 };
}

/** The scene of a nested block, or of the whole graph. Weights are written inside the operators that read them. */
export function sceneOf(graph: Graph, block?: Block): Scene {
  const sources = new Map<number, number>();
  const scene: Scene = { nodes: [], links: [], sources };
  const isWeight = (value: number) =>
    !sources.has(value) && ["parameter", "constant"].includes(graph.values[value]!.role);
  const addInput = (value: number, name = nameOf(graph, value)) =>
    sources.set(value, scene.nodes.push(node("input", value, name, "", "blue")) - 1);
  const add = (added: SceneNode, values: number[]) => {
    values.filter((value) => !sources.has(value)).forEach((value) => addInput(value));
    const to = scene.nodes.push(added) - 1;
    for (const value of values) {
      const sizes = graph.values[value]!.shape;
      scene.links.push({ from: sources.get(value)!, to, value, label: sizes ? clip(shape(sizes), 24) : "" });
    }
    return to;
  };

  if (block) block.arguments.forEach((value) => addInput(value));
  else graph.inputs.forEach(({ value, name }) => addInput(value, name));

  for (const operator of (block ?? graph).operators) {
    const values = reads(operator);
    const weights = new Set(values.filter(isWeight).map((value) => shape(graph.values[value]!.shape)));
    const inside = operator.blocks.reduce((sum, { operators }) => sum + operators.length, 0);
    const detail = operator.blocks.length ? `${inside} inside` : [...weights].join(", ");
    const added = add(
      node("operator", operator, operator.type, detail, colourOf(operator)),
      values.filter((value) => !isWeight(value)),
    );
    valuesIn(operator.outputs).forEach((value) => sources.set(value, added));
  }

  for (const { name, value } of block?.results.map((value) => ({ value, name: nameOf(graph, value) })) ??
    graph.outputs) {
    add(node("output", value, name, "", "green"), [value]);
  }
  return scene;
}

/** The node to bring into view for a subject, if this scene has it. */
export function nodeOf(scene: Scene, subject: Subject | undefined): number | undefined {
  const index = scene.nodes.findIndex((node) => node.subject === subject);
  return index >= 0 ? index : typeof subject === "number" ? scene.sources.get(subject) : undefined;
}
