// Measures the graph viewer on a generated transformer. Usage: node graph-speed.js URL, of a server that has `digits`.
import { openBrowser } from "./browser.js";

const OPERATORS = 3000;
const FRAMES = 240;

/** Layers of attention and feed-forward, which all read one mask. */
function transformer() {
  const [values, operators] = [[], []];
  const value = (role, shape) =>
    values.push({
      name: `%${values.length}`,
      role,
      kind: "tensor",
      datatype: "FP32",
      shape,
      inferred: true,
      selectable: true,
    }) - 1;
  const apply = (type, ...inputs) => {
    const result = value("result", [-1, 128, 768]);
    const origins = [{ type, block: 0, index: operators.length, layer: "" }];
    operators.push({ type, inputs: { 0: inputs }, outputs: { 0: [result] }, attributes: {}, blocks: [], origins });
    return result;
  };
  const linear = (x) => apply("add", apply("matmul", x, value("parameter", [768, 768])), value("parameter", [768]));
  const [tokens, mask] = [value("input", [-1, 128, 768]), value("input", [-1, 128])];
  let x = tokens;
  while (operators.length < OPERATORS) {
    const [q, k, v] = [x, x, x].map((input) =>
      apply("transpose", apply("reshape", linear(input), apply("full_int_array"))),
    );
    const weights = apply("softmax", apply("add", apply("matmul", q, k), mask));
    x = apply("layer_norm", apply("add", x, linear(apply("matmul", weights, v))));
    x = apply("layer_norm", apply("add", x, linear(apply("gelu", linear(x)))));
  }
  return {
    values,
    operators,
    inputs: [
      { name: "tokens", value: tokens },
      { name: "mask", value: mask },
    ],
    outputs: [{ name: "y", value: x }],
  };
}

/** Sends a wheel event in each frame, and returns the gaps between frames. */
async function gesture({ frames, wheel, swing }) {
  const canvas = document.querySelector(".graph-canvas canvas");
  const times = [];
  for (let frame = 0; frame <= frames; frame++) {
    const deltaY = Math.floor(frame / swing) % 2 ? -wheel.deltaY : wheel.deltaY;
    canvas.dispatchEvent(new WheelEvent("wheel", { clientX: 600, clientY: 500, ...wheel, deltaY }));
    times.push(await new Promise(requestAnimationFrame));
  }
  return times.slice(1).map((time, frame) => time - times[frame]);
}

const { browser, page } = await openBrowser(process.argv[2]);
const graph = transformer();
await page.route("**/graph?stage=saved", (route) => route.fulfill({ json: graph }));
await page.goto("/models/digits/graph");
await page.getByRole("application").waitFor();
const shown = page.evaluate(async () => {
  const arrival = () => performance.getEntriesByType("resource").find(({ name }) => name.endsWith("stage=saved"));
  while (!arrival() || !document.querySelector(".graph-canvas")) await new Promise(requestAnimationFrame);
  return performance.now() - arrival().responseEnd;
});
await page.getByRole("button", { name: "As saved" }).click();
console.log(`${graph.operators.length} operators: drawn ${Math.round(await shown)} ms after the reply`);

async function measure(name, wheel, swing) {
  const gaps = (await page.evaluate(gesture, { frames: FRAMES, wheel, swing })).sort((a, b) => a - b);
  const at = (share) => gaps[Math.floor(share * gaps.length)].toFixed(1);
  console.log(`${name}: ${at(0.5)} ms between frames at the median, ${at(0.95)} ms at p95`);
}
await measure("Panning", { deltaY: 200 }, FRAMES);
await measure("Zooming between the whole graph and full size", { deltaY: 10, ctrlKey: true }, 60);
await page.getByRole("button", { name: "Fit the whole graph" }).click();
await measure("Panning with every operator in view", { deltaY: 1 }, 20);
await browser.close();
