import type { Model, Version } from "@/api/types";
import { Field } from "@/ui/controls";

/** The versions that can answer, but for one, newest first. */
export const othersThan = (model: Model, number: number | null) =>
  model.versions
    .filter(({ version, state }) => version !== number && (state === "ready" || state === "idle"))
    .toReversed();

export function VersionSelect({
  label,
  versions,
  value,
  onChange,
}: {
  label: string;
  versions: Version[];
  value: number;
  onChange: (version: number) => void;
}) {
  return (
    <Field label={label}>
      <select value={value} onChange={(event) => onChange(Number(event.target.value))}>
        {versions.map(({ version }) => (
          <option key={version} value={version}>
            Version {version}
          </option>
        ))}
      </select>
    </Field>
  );
}
