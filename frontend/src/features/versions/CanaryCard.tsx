import { useState } from "react";
import { failureShare } from "@/api/monitor";
import type { Model } from "@/api/types";
import { millis, percent } from "@/lib/format";
import { Button, Field, Form } from "@/ui/controls";
import { Problem } from "@/ui/states";
import { Card, Swatch } from "@/ui/surfaces";
import { useRouting } from "./requests";
import { othersThan, VersionSelect } from "./VersionSelect";

export function CanaryCard({ model }: { model: Model }) {
  const { canary, default_version } = model;
  const candidates = othersThan(model, default_version);
  const [chosen, setChosen] = useState<number>();
  const [moved, setMoved] = useState<number>();
  const change = useRouting(model.name);
  const version =
    candidates.find((each) => each.version === (chosen ?? canary?.version))?.version ?? candidates[0]?.version;
  const weight = moved ?? canary?.weight ?? 0.1;
  const forget = { onSuccess: () => [setChosen, setMoved].forEach((set) => set(undefined)) };
  const shares = [
    ...(default_version === null
      ? []
      : [{ version: default_version, weight: 1 - (canary?.weight ?? 0), colour: "green" } as const]),
    ...(canary ? [{ ...canary, colour: "amber" } as const] : []),
  ];
  return (
    <Card
      title="Traffic"
      aside={
        canary && (
          <Button className="compact" onClick={() => change.mutate((to) => to.endCanary(), forget)}>
            End the canary
          </Button>
        )
      }
    >
      <div className="split">
        {shares.map((share) => (
          <span key={share.version} style={{ flexGrow: share.weight, background: `var(--${share.colour})` }} />
        ))}
      </div>
      <ul className="stack tight" aria-label="Shares of the traffic">
        {shares.map((share) => {
          const traffic = model.versions.find((each) => each.version === share.version)?.traffic;
          return (
            <li key={share.version} className="row">
              <Swatch colour={share.colour} />
              <span>
                Version {share.version} takes <strong>{percent(share.weight)}</strong>
              </span>
              {!!traffic?.requests && (
                <span className="muted small push">
                  p95 {millis(traffic.p95_ms)} · {percent(failureShare(traffic))} failed
                </span>
              )}
            </li>
          );
        })}
      </ul>
      {default_version === null ? (
        <p className="muted">No version answers by default. Promote one.</p>
      ) : version === undefined ? (
        <p className="muted">With a second version, you can give it a share of the traffic as a canary.</p>
      ) : (
        <Form className="row bottom" onSubmit={() => change.mutate((to) => to.setCanary({ version, weight }), forget)}>
          <VersionSelect label="Canary version" versions={candidates} value={version} onChange={setChosen} />
          <Field className="grow" label={`Weight: ${percent(weight)}`}>
            <input
              type="range"
              min={0}
              max={100}
              value={Math.round(weight * 100)}
              onChange={(event) => setMoved(event.target.valueAsNumber / 100)}
            />
          </Field>
          <Button type="submit" busy={change.isPending}>
            {canary ? "Update the canary" : "Start a canary"}
          </Button>
        </Form>
      )}
      <Problem error={change.error} />
    </Card>
  );
}
