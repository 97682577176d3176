/** A small bar chart with no axes. Bars hang from zero, and one that is not zero is never too short to see. */
export function Bars({
  values,
  label,
  width = "100%",
  height,
}: {
  values: number[];
  label: string;
  width?: number | string;
  height: number;
}) {
  const [top, bottom] = [Math.max(0, ...values), Math.min(0, ...values)];
  const scale = height / (top - bottom || 1);
  const bars = values.map((value, index) =>
    value ? `M${index + 0.1} ${top * scale}h.8v${-Math.sign(value) * Math.max(1, Math.abs(value) * scale)}h-.8z` : "",
  );
  return (
    <svg
      role="img"
      aria-label={label}
      width={width}
      height={height}
      viewBox={`0 0 ${values.length} ${height}`}
      preserveAspectRatio="none"
      display="block"
    >
      <rect y={Math.min(height - 1, top * scale)} width={values.length} height="1" fill="var(--line)" />
      <path d={bars.join("")} fill="var(--blue)" />
    </svg>
  );
}
