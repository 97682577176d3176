import type { Version } from "@/api/types";
import { millis } from "@/lib/format";
import { useChoice } from "@/lib/url";
import { Segments } from "@/ui/controls";
import { Card } from "@/ui/surfaces";
import { AwaitInputs } from "@/ui/TensorForm";
import { TryPicture } from "./TryPicture";
import { TryTensors } from "./TryTensors";
import { TryTexts } from "./TryTexts";

const MODE_NAMES = { picture: "Picture", text: "Text", tensors: "Tensors" };

export function TryView({ version }: { version: Version }) {
  const { task, traffic } = version;
  const natural = task?.kind === "text-classification" || task?.kind === "text-embedding" ? "text" : "picture";
  const modes = task?.kind ? ([natural, "tensors"] as const) : (["tensors"] as const);
  const [mode, setMode] = useChoice<keyof typeof MODE_NAMES>("with", modes);
  if (!version.inputs)
    return (
      <Card>
        <AwaitInputs version={version} />
      </Card>
    );
  return (
    <>
      {modes.length > 1 && (
        <Segments
          label="Send"
          value={mode}
          options={modes.map((each) => [each, MODE_NAMES[each]] as const)}
          onChange={setMode}
        />
      )}
      {mode === "tensors" && <TryTensors version={version} />}
      {mode === "picture" && task && <TryPicture version={version} task={task} />}
      {mode === "text" && <TryTexts version={version} />}
      {traffic?.compute_ms != null && (
        <p className="muted small">
          In the last minute, this version's requests waited {millis(traffic.queue_ms)} and ran for{" "}
          {millis(traffic.compute_ms)} on average.
        </p>
      )}
    </>
  );
}
