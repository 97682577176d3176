import { useMemo } from "react";
import { count, element, shape as shapeText } from "@/lib/format";
import { Bars } from "@/ui/Bars";

type Element = number | string | boolean;

const MOST_SHOWN = 48;
const MOST_BARS = 1024;

function summarise(values: Element[]) {
  let [min, max, sum, finite, argmax] = [Infinity, -Infinity, 0, 0, 0];
  values.forEach((raw, index) => {
    const value = Number(raw);
    if (!Number.isFinite(value)) return;
    if (value > max) [max, argmax] = [value, index];
    min = Math.min(min, value);
    sum += value;
    finite++;
  });
  return { min, max, mean: sum / finite, argmax, finite };
}

export function TensorOutput({
  name,
  datatype,
  shape,
  values,
}: {
  name: string;
  datatype: string;
  shape: number[];
  values: Element[];
}) {
  const { min, max, mean, argmax, finite } = useMemo(() => summarise(values), [values]);
  const rest = values.length - MOST_SHOWN;
  return (
    <div className="stack tight" role="group" aria-label={name}>
      <div className="row">
        <strong className="mono wrap">{name}</strong>
        <span className="badge">
          {datatype} {shapeText(shape)}
        </span>
        {finite < values.length && <span className="badge bad">{count(values.length - finite)} not finite</span>}
      </div>
      {finite > 1 && finite === values.length && finite <= MOST_BARS && (
        <Bars values={values.map(Number)} height={64} label={`The elements of ${name}, in order`} />
      )}
      <pre>
        {values.length ? values.slice(0, MOST_SHOWN).map(element).join("  ") : "No elements"}
        {rest > 0 && `  … and ${count(rest)} more`}
      </pre>
      {finite > 1 && (
        <p className="muted small">
          Min {element(min)} · mean {element(mean)} · max {element(max)}, at index {argmax}
        </p>
      )}
    </div>
  );
}
