import { useState } from "react";
import { useLocation } from "wouter";
import { useChange } from "@/api/change";
import { derive } from "@/api/models";
import type { Settings, Version } from "@/api/types";
import Explorer from "@/graph/Explorer";
import { count, millis, words } from "@/lib/format";
import { isSendable, requestOf } from "@/lib/tensors";
import { modelUrl, useChoice } from "@/lib/url";
import { Button, Segments } from "@/ui/controls";
import { Dialog } from "@/ui/Dialog";
import { Loaded } from "@/ui/states";
import { TensorForm, useDrafts } from "@/ui/TensorForm";
import { toast } from "@/ui/Toast";
import { STAGES, useGraph, usePasses, useProfile } from "./requests";

const STAGE_NAMES = [
  ["saved", "As saved"],
  ["pruned", "Pruned"],
  ["optimized", "Optimised"],
] as const;

export default function GraphView({ version }: { version: Version }) {
  const [, navigate] = useLocation();
  const [stage, setStage] = useChoice("stage", STAGES);
  const graph = useGraph(version, stage);
  const profile = useProfile(version);
  const [profiling, setProfiling] = useState(false);
  const [drafts, setDrafts] = useDrafts(version);
  const deriving = useChange("models", (cut: Settings) => derive(version, { ...carriedOver(version, cut), ...cut }));

  const create = (cut: Settings) =>
    deriving.mutate(cut, {
      onSuccess: (made) => {
        toast(`Version ${made.version} is created, and staged`);
        navigate(modelUrl(made.model, "graph", made.version));
      },
    });
  const stages = <Segments label="Stage" value={stage} options={STAGE_NAMES} onChange={setStage} />;
  const tools = (
    <>
      {stages}
      <Button
        icon="timer"
        aria-pressed={!!profile.data}
        onClick={() => (profile.data ? profile.reset() : setProfiling(true))}
      >
        {profile.data ? `Profiled: ${millis(profile.data.total_ns / 1e6)}` : "Profile"}
      </Button>
    </>
  );

  return (
    <>
      {!graph.data && stages}
      <Loaded query={graph}>
        {(data) => (
          <Explorer
            key={stage}
            graph={data}
            tools={tools}
            profile={profile.data}
            about={stage === "optimized" && <Passes version={version} />}
            cutting={
              stage === "optimized"
                ? undefined
                : { action: "Create a staged version", request: deriving, onSubmit: create }
            }
          />
        )}
      </Loaded>
      {profiling && (
        <Dialog
          title="Colour the graph by time"
          action="Run"
          request={profile}
          disabled={!version.inputs || !isSendable(drafts)}
          onClose={() => setProfiling(false)}
          onSubmit={() => profile.mutate(requestOf(drafts), { onSuccess: () => setProfiling(false) })}
        >
          <p className="muted">These inputs run three times, and the fastest run is shown.</p>
          <TensorForm version={version} drafts={drafts} onChange={setDrafts} />
        </Dialog>
      )}
    </>
  );
}

/** A derived version's settings replace its source's whole, so those that a cut leaves valid are repeated. */
function carriedOver(version: Version, cut: Settings): Settings {
  const { device, shapes = {} } = version.settings;
  return {
    device,
    shapes: Object.fromEntries(Object.entries(shapes).filter(([name]) => Object.hasOwn(cut.inputs ?? {}, name))),
  };
}

function Passes({ version }: { version: Version }) {
  return (
    <section>
      <h3>Operators left after each pass</h3>
      <Loaded query={usePasses(version)}>
        {({ passes }) => (
          <ul className="graph-families">
            {passes.map((pass) => (
              <li key={pass.name} className="row">
                {words(pass.name)}
                {pass.removed.length > 0 && (
                  <span className="badge good">{count(pass.removed.length)} of yours go</span>
                )}
                <span className="push muted number">{count(pass.operators_left)}</span>
              </li>
            ))}
          </ul>
        )}
      </Loaded>
    </section>
  );
}
