import { useState } from "react";
import type { Model, Schemas, Version } from "@/api/types";
import { element, shape, words } from "@/lib/format";
import { example, isSendable, requestOf, type Draft } from "@/lib/tensors";
import { Field } from "@/ui/controls";
import { Dialog } from "@/ui/Dialog";
import { Notice } from "@/ui/states";
import { Table } from "@/ui/surfaces";
import { AwaitInputs, TensorForm, useDrafts } from "@/ui/TensorForm";
import { useCompare } from "./requests";
import { othersThan, VersionSelect } from "./VersionSelect";

export function CompareDialog({ model, version, onClose }: { model: Model; version: Version; onClose: () => void }) {
  const others = othersThan(model, version.version);
  const [reference, setReference] = useState(
    (others.find((other) => other.version === model.default_version) ?? others[0])?.version ?? 0,
  );
  const [tolerance, setTolerance] = useState({ rtol: "1e-5", atol: "1e-8" });
  const [own] = useDrafts(version);
  const [edited, setEdited] = useState<Draft[]>();
  const drafts = edited ?? own;
  const compare = useCompare(version);

  // Two cuts of one program may take different inputs, and the request must satisfy both.
  const other = others.find((each) => each.version === reference);
  const unknown = [version, other].find((each) => each && !each.inputs);
  const theirs = other?.inputs ?? [];
  const inputs = [
    ...(version.inputs ?? []),
    ...theirs.filter(({ name }) => !version.inputs?.some((spec) => spec.name === name)),
  ];
  const all = [
    ...drafts,
    ...inputs.filter(({ name }) => !drafts.some((draft) => draft.name === name)).map((spec) => example(spec, inputs)),
  ].filter((draft) => inputs.some(({ name }) => name === draft.name));

  return (
    <Dialog
      wide
      title={`Compare version ${version.version}`}
      action="Compare"
      request={compare}
      disabled={!!unknown || !isSendable(all)}
      onClose={onClose}
      onSubmit={() =>
        compare.mutate({
          request: requestOf(all),
          version: reference,
          rtol: Number(tolerance.rtol),
          atol: Number(tolerance.atol),
        })
      }
    >
      <div className="fields">
        <VersionSelect label="With" versions={others} value={reference} onChange={setReference} />
        {(
          [
            ["rtol", "Relative tolerance"],
            ["atol", "Absolute tolerance"],
          ] as const
        ).map(([key, label]) => (
          <Field key={key} label={label}>
            <input
              type="number"
              required
              min={0}
              step="any"
              value={tolerance[key]}
              onChange={(event) => setTolerance({ ...tolerance, [key]: event.target.value })}
            />
          </Field>
        ))}
      </div>
      {unknown ? (
        <AwaitInputs version={unknown} />
      ) : (
        <TensorForm version={{ ...version, inputs }} drafts={all} onChange={setEdited} />
      )}
      {compare.data && <Verdicts comparison={compare.data} />}
    </Dialog>
  );
}

function Verdicts({ comparison: { close, candidate, reference, outputs } }: { comparison: Schemas["Comparison"] }) {
  const type = (side: Schemas["ComparedType"]) => (side ? `${side.datatype} ${shape(side.shape)}` : "absent");
  return (
    <>
      <Notice tone={close ? "good" : "warn"}>
        Versions {candidate.version} and {reference.version} {close ? "agree" : "differ"} on this request.
      </Notice>
      <Table
        dense
        label="Outputs"
        head={
          <>
            <th>Output</th>
            <th>Verdict</th>
            <th>v{candidate.version}</th>
            <th>v{reference.version}</th>
            <th className="number">Mismatches</th>
            <th className="number">Largest gap</th>
          </>
        }
      >
        {outputs.map((output, index) => (
          <tr key={index}>
            <td className="mono wrap">{output.name}</td>
            <td>
              <span className={`badge ${output.verdict === "close" ? "good" : "warn"}`}>{words(output.verdict)}</span>
            </td>
            <td className="mono">{type(output.candidate)}</td>
            <td className="mono">{type(output.reference)}</td>
            <td className="number">{element(output.mismatches)}</td>
            <td className="number">{element(output.max_absolute)}</td>
          </tr>
        ))}
      </Table>
    </>
  );
}
