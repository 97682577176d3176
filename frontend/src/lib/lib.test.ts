import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { attribute, bytes, millis, percent } from "./format";
import { curl, python } from "./snippets";
import { draftsOf, example, faults, parseExactly, requestOf } from "./tensors";

test.each(["it's", "$(id) `id` $HOME", 'a"b\\', "two\nlines", "*", "!! ; #", "名前"])(
  "a shell reads %j in a command as it is",
  (name) => {
    const json = JSON.stringify({ name });
    const command = curl({ path: `/x?a=1&b=${name}`, body: { json } }, "http://host", false);
    const words = execFileSync("sh", ["-c", `curl() { printf '%s\\0' "$@"; }; ${command}`])
      .toString()
      .split("\0");
    expect(words).toEqual([`http://host/x?a=1&b=${name}`, "-H", "Content-Type: application/json", "-d", json, ""]);
  },
);

test("JSON becomes Python outside its strings only", () => {
  const json = String.raw`{"a:\",true":[true,false,9007199254740993]}`;
  expect(python({ path: "/x", body: { json } }, "", false)).toContain(
    String.raw`json={"a:\",true": [True, False, 9007199254740993]},`,
  );
});

test.each([
  [
    { name: "x", datatype: "FP32", shape: [-1, 3, -1, -1] },
    { shape: "1, 3, 224, 224", fill: "random" },
  ],
  [{ name: "x", datatype: "FP32", shape: [-1, 3, 48, -1] }, { shape: "1, 3, 48, 320" }],
  [{ name: "attention_mask", datatype: "INT64", shape: [-1, 2] }, { values: "1, 1" }],
  [{ name: "im_shape", datatype: "FP32", shape: [-1, 2] }, { values: "640, 480" }],
  [
    { name: "flag", datatype: "BOOL", shape: [] },
    { shape: "", values: "false" },
  ],
])("the example for %j is valid", (spec, expected) => {
  const draft = example(spec, [spec, { name: "image", datatype: "FP32", shape: [-1, 3, 640, 480] }]);
  expect(draft).toMatchObject(expected);
  expect(faults(draft)).toEqual({});
});

test.each([
  ["-1, 2", "1 2", "shape"],
  ["9999, 9999", "", "shape"],
  ["2", "1", "values"],
  ["2", "1, }", "values"],
])("the shape %j with the values %j is not sent", (shape, values, field) => {
  expect(Object.keys(faults({ name: "x", datatype: "FP32", shape, fill: "values", values }))).toEqual([field]);
});

test("a request file is sent as it was, but flat", () => {
  const file = '{"inputs":[{"name":"x","datatype":"FP32","shape":[1,3],"data":[[1e-7,"NaN",-2.5]]}]}';
  expect(requestOf(draftsOf(file)!)).toBe(file.replace("[[", "[").replace("]]", "]"));
  expect(draftsOf('{"inputs":[{"name":"x"}]}')).toBeNull();
});

test("only integers that a double would round are kept as text", () => {
  expect(parseExactly('["9007199254740993 \\"",-9007199254740993,12,0.12345678901234567]')).toEqual([
    '9007199254740993 "',
    "-9007199254740993",
    12,
    0.12345678901234566,
  ]);
});

test("rounding moves to the next unit, and never claims all", () => {
  expect([bytes(0), bytes(999), bytes(999_900), millis(0.25), millis(999.9), percent(0.99999), percent(1)]).toEqual([
    "0 B",
    "999 B",
    "1 MB",
    "250 µs",
    "1 s",
    "99.9%",
    "100%",
  ]);
});

test("an attribute is written as short as it can be without changing", () => {
  expect(attribute({ a: [Math.fround(1e-5), Math.fround(0.9), 0.1234567890123], b: "x" })).toBe(
    '{a: [1e-5, 0.9, 0.1234567890123], b: "x"}',
  );
});
