import { expect, test } from "vitest";
import type { Graph, Operator } from "@/api/types";
import { preview, settingsOf, toggle, whyInvalid, type Cut } from "./cut";
import { indexGraph, timesOf } from "./program";
import { sceneOf } from "./scene";

const operator = (type: string, inputs: number[], output: number, blocks: Operator["blocks"] = []): Operator => ({
  type,
  inputs: { 0: inputs },
  outputs: { 0: [output] },
  attributes: {},
  blocks,
  origins: [{ type, block: 0, index: output, layer: "" }],
});

// The branch takes value 3 from outside without listing it.
const inner = operator("exp", [3], 4);
const branch = operator("if", [0], 5, [{ arguments: [], operators: [inner], results: [4] }]);
const graph: Graph = {
  values: (["input", "input", "parameter", "result", "result", "result", "result"] as const).map((role, index) => ({
    name: `%${index}`,
    role,
    kind: "tensor",
    datatype: "FP32",
    shape: [2, 3],
    inferred: true,
    selectable: true,
  })),
  inputs: [
    { name: "x", value: 0 },
    { name: "label", value: 1 },
  ],
  operators: [operator("matmul", [0, 2], 3), branch, operator("loss", [5, 1], 6)],
  outputs: [],
};
const program = indexGraph(graph);
const atBranch = toggle(program, { inputs: [], outputs: [] }, "outputs", 5);

function outcome(cut: Cut) {
  const { inputs, kept } = preview(program, cut);
  return {
    ...settingsOf(graph, inputs, cut.outputs),
    kept: program.places.filter((place) => kept.has(place.operator)).map((place) => place.operator.type),
  };
}

test("a cut keeps what a block takes from outside, and drops inputs that nothing needs", () => {
  expect(outcome(atBranch)).toEqual({ inputs: { x: "%0" }, outputs: { if_5: "%5" }, kept: ["matmul", "if", "exp"] });
});

test("a chosen input stops the walk, and joins the inputs that are still needed", () => {
  expect(outcome(toggle(program, atBranch, "inputs", 3))).toMatchObject({
    inputs: { x: "%0", matmul_3: "%3" },
    kept: ["if", "exp"],
  });
});

test("a cut needs an output, and names that differ", () => {
  expect(whyInvalid([], toggle(program, atBranch, "outputs", 5).outputs)).toMatch(/at least one/);
  expect(whyInvalid([], [...atBranch.outputs, { name: "if_5", value: 6 }])).toMatch(/twice/);
});

test("weights are written in their readers, and a block shows what it takes as inputs", () => {
  expect(sceneOf(graph).nodes.map(({ title, detail }) => `${title} ${detail}`.trim())).toEqual([
    "x",
    "label",
    "matmul 2×3",
    "if 1 inside",
    "loss",
  ]);
  expect(sceneOf(graph, branch.blocks[0]).nodes.map(({ kind, title }) => `${kind} ${title}`)).toEqual([
    "input %3",
    "operator exp",
    "output %4",
  ]);
});

test("a branch is charged for the operators inside it", () => {
  const entry = (of: Operator, time_ns: number) => ({ ...of.origins[0]!, time_ns, steps: 1, fused_with: [] });
  const times = timesOf(program, { total_ns: 12, operators: [entry(inner, 10), entry(branch, 2)] });
  expect([times.get(inner), times.get(branch)]).toEqual([10, 12]);
});
