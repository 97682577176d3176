import { count, elementCount } from "./format";

export interface Spec {
  name: string;
  datatype: string;
  shape: number[];
}

export type Fill = "random" | "zeros" | "ones" | "values";

/** An input as it stands in the form. Values stay text all the way, so 64-bit integers arrive digit for digit. */
export interface Draft {
  name: string;
  datatype: string;
  shape: string;
  fill: Fill;
  values: string;
}

const MOST_TYPED = 64;
const MOST_MADE = 5_000_000;
const PICTURE_SIDE = 224;

export const isFloat = (datatype: string) => /^(FP|BF)/.test(datatype);

/** A guess that most models accept: one item, sides that a network can halve five times, and ids that any table has. */
export function example(spec: Spec, all: Spec[]): Draft {
  const shape = exampleShape(spec);
  const ones = /mask|scale|len/i.test(spec.name) && !(isFloat(spec.datatype) && shape.length === 4);
  const fill: Fill = ones ? "ones" : isFloat(spec.datatype) ? "random" : "zeros";
  const draft = { name: spec.name, datatype: spec.datatype, shape: shape.join(", "), fill, values: "" };
  const picture = all.find((other) => other.shape.length === 4);
  if (picture && /^im_(shape|size)$/.test(spec.name) && elementCount(shape) === 2) {
    return { ...draft, fill: "values", values: exampleShape(picture).slice(2).join(", ") };
  }
  return elementCount(shape) > MOST_TYPED
    ? draft
    : { ...draft, fill: "values", values: generate(draft, shape).join(", ") };
}

function exampleShape({ shape, datatype }: Spec): number[] {
  const picture = shape.length === 4 && isFloat(datatype);
  const lineOfText = picture && shape[2]! > 0;
  const guesses = picture ? [1, 3, PICTURE_SIDE, lineOfText ? 320 : PICTURE_SIDE] : [1];
  return shape.map((size, axis) => (size >= 0 ? size : (guesses[axis] ?? 8)));
}

function generate({ datatype, fill }: Draft, shape: number[]): string[] {
  // The same numbers each time, so that two versions or two runs can be compared.
  let state = 1;
  const random = () => (state = (state * 48271) % 2147483647) / 2147483647;
  random();
  return Array.from({ length: elementCount(shape) }, () => {
    const value = fill === "random" ? random() : fill === "ones" ? 1 : 0;
    if (datatype === "BOOL") return String(value >= 0.5);
    return String(isFloat(datatype) ? Math.round(value * 1000) / 1000 : Math.round(value));
  });
}

const tokens = (text: string) => text.split(/[\s,[\]"]+/).filter(Boolean);
const sizesOf = (draft: Draft) => tokens(draft.shape.replace(/[x×]/g, ",")).map(Number);
const NON_FINITE = /^(NaN|-?Infinity)$/;

function isElement(token: string, datatype: string): boolean {
  if (datatype === "BOOL") return token === "true" || token === "false";
  if (!isFloat(datatype)) return /^-?(0|[1-9]\d*)$/.test(token);
  return /^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i.test(token) || NON_FINITE.test(token);
}

/** What keeps a draft from being sent. Whether it fits the model is for the server to say. */
export function faults(draft: Draft): { shape?: string; values?: string } {
  const shape = sizesOf(draft);
  if (!shape.every((size) => Number.isSafeInteger(size) && size >= 0)) {
    return { shape: "Give whole sizes, such as 1, 3, 224, 224." };
  }
  const wanted = elementCount(shape);
  if (wanted > MOST_MADE) return { shape: `The page sends at most ${count(MOST_MADE)} elements.` };
  if (draft.fill !== "values") return {};
  const values = tokens(draft.values);
  const wrong = values.find((token) => !isElement(token, draft.datatype));
  if (wrong) return { values: `“${wrong.slice(0, 40)}” is not a value of type ${draft.datatype}.` };
  return values.length === wanted
    ? {}
    : { values: `The shape needs ${count(wanted)}, but there are ${count(values.length)}.` };
}

export const isSendable = (drafts: Draft[]) => drafts.every((draft) => Object.keys(faults(draft)).length === 0);

/** The JSON of an inference request. */
export function requestOf(drafts: Draft[]): string {
  const inputs = drafts.map((draft) => {
    const shape = sizesOf(draft);
    const values = draft.fill === "values" ? tokens(draft.values) : generate(draft, shape);
    const head = JSON.stringify({ name: draft.name, datatype: draft.datatype, shape });
    return `${head.slice(0, -1)},"data":[${values.map((value) => (NON_FINITE.test(value) ? `"${value}"` : value)).join(",")}]}`;
  });
  return `{"inputs":[${inputs.join(",")}]}`;
}

/** Parses JSON, and keeps as text the integers that a double would round. */
export function parseExactly(json: string): unknown {
  if (!/[[,]\s*-?\d{16}/.test(json)) return JSON.parse(json);
  const token = /"(?:[^"\\]|\\.)*"|-?\d[\d.e+-]*/gi;
  return JSON.parse(
    json.replace(token, (text) => (/^-?\d+$/.test(text) && !Number.isSafeInteger(+text) ? `"${text}"` : text)),
  );
}

/** The inputs of a saved inference request, or null if the text is not one. */
export function draftsOf(json: string): Draft[] | null {
  try {
    const { inputs } = parseExactly(json) as { inputs: (Spec & { data: unknown[] })[] };
    return inputs.map(({ name, datatype, shape, data }) => ({
      name: name.toString(),
      datatype: datatype.toString(),
      shape: shape.join(", "),
      fill: "values",
      values: data.flat(Infinity).join(", "),
    }));
  } catch {
    return null;
  }
}
