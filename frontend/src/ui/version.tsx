import type { Model, Version } from "@/api/types";
import { ago, bytes, millis, percent, shape, words } from "@/lib/format";
import { Card, Facts, Table } from "./surfaces";

const TONES = { ready: "good", idle: "", loading: "info", unloaded: "warn", failed: "bad" };

export const StateBadge = ({ state }: Pick<Version, "state">) => (
  <span className={`badge dot ${TONES[state]}`}>{words(state)}</span>
);

export const Time = ({ time }: { time: string }) => (
  <time dateTime={time} title={new Date(time).toLocaleString()}>
    {ago(time)}
  </time>
);

/** The parts that a version plays in its model's routing. */
export function Roles({ model, version }: { model: Model; version: Version }) {
  const number = version.version;
  const roles = [
    model.default_version === number && ["good", model.pinned_version === number ? "Default, pinned" : "Default"],
    model.canary?.version === number && ["warn", `Canary ${percent(model.canary.weight)}`],
    model.shadow?.version === number && ["info", "Shadow"],
  ].filter((role) => role !== false);
  if (!roles.length && version.staged) roles.push(["", "Staged"]);
  return roles.map(([tone, text]) => (
    <span key={text} className={`badge ${tone}`}>
      {text}
    </span>
  ));
}

/** What loading a version found. */
export function VersionSummary({ version }: { version: Version }) {
  const { inputs = [], outputs = [], batching } = version;
  const tensors = [
    ...inputs.map((spec) => ({ ...spec, side: "Input" })),
    ...outputs.map((spec) => ({ ...spec, side: "Output" })),
  ];
  return (
    <div className="columns">
      {tensors.length > 0 && (
        <Card title="Signature" flush>
          <Table
            label="Inputs and outputs"
            head={
              <>
                <th>Role</th>
                <th>Name</th>
                <th>Type</th>
                <th>Shape</th>
              </>
            }
          >
            {tensors.map((tensor, index) => (
              <tr key={index}>
                <td>
                  <span className={`badge ${tensor.side === "Input" ? "info" : "good"}`}>{tensor.side}</span>
                </td>
                <td className="mono wrap">{tensor.name}</td>
                <td className="mono">{tensor.datatype}</td>
                <td className="mono">
                  {shape(tensor.shape)}
                  {!!tensor.lod_levels && ", a sequence"}
                </td>
              </tr>
            ))}
          </Table>
        </Card>
      )}
      <Card title="Details">
        <Facts
          facts={{
            Task:
              version.task &&
              (version.task.kind ? words(version.task.kind) : `Tensors only. ${version.task.why_none ?? ""}`),
            Format: version.format,
            Device: version.device,
            Batching:
              batching &&
              (batching.batchable ? "Requests are batched" : `Requests run alone. ${batching.reason ?? ""}`),
            Stored: bytes(version.size_bytes),
            Memory: version.memory_bytes != null && bytes(version.memory_bytes),
            "Load time": version.load_ms != null && millis(version.load_ms),
            Created: <Time time={version.created} />,
            "Not warmed up": version.warm_up_skipped,
            Notes: version.notes?.join(" "),
          }}
        />
      </Card>
    </div>
  );
}
