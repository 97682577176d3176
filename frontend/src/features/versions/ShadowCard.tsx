import { useState } from "react";
import type { Model, Schemas } from "@/api/types";
import { count, element, percent } from "@/lib/format";
import { Button, Field, Form } from "@/ui/controls";
import { Problem } from "@/ui/states";
import { Card, Facts, Meter } from "@/ui/surfaces";
import { Time } from "@/ui/version";
import { useRouting } from "./requests";
import { othersThan, VersionSelect } from "./VersionSelect";

export function ShadowCard({ model }: { model: Model }) {
  const { shadow } = model;
  const candidates = othersThan(model, model.default_version);
  const [chosen, setChosen] = useState<number>();
  const [share, setShare] = useState(1);
  const change = useRouting(model.name);
  const version = candidates.find((each) => each.version === chosen)?.version ?? candidates[0]?.version;
  return (
    <Card
      title="Shadow"
      aside={
        shadow && (
          <Button className="compact" onClick={() => change.mutate((to) => to.endShadow())}>
            End the shadow
          </Button>
        )
      }
    >
      {shadow ? (
        <Agreement shadow={shadow} />
      ) : (
        <p className="muted">
          A shadow runs copies of live requests on another version, and counts the answers that differ. No caller sees
          its answers, and it gives way under load.
        </p>
      )}
      {!shadow && version !== undefined && (
        <Form className="row bottom" onSubmit={() => change.mutate((to) => to.setShadow({ version, share }))}>
          <VersionSelect label="Shadow version" versions={candidates} value={version} onChange={setChosen} />
          <Field className="grow" label={`Copies: ${percent(share)}`}>
            <input
              type="range"
              min={1}
              max={100}
              value={Math.round(share * 100)}
              onChange={(event) => setShare(event.target.valueAsNumber / 100)}
            />
          </Field>
          <Button type="submit" busy={change.isPending}>
            Start a shadow
          </Button>
        </Form>
      )}
      <Problem error={change.error} />
    </Card>
  );
}

function Agreement({ shadow }: { shadow: Schemas["Shadow"] }) {
  if (shadow.differing_share === null)
    return <p className="muted">Version {shadow.version} is waiting for requests that name no version.</p>;
  const agreement = 1 - shadow.differing_share;
  return (
    <>
      <Meter share={agreement} colour={shadow.differed ? "amber" : "green"} />
      <p>
        Version {shadow.version} agrees on <strong>{percent(agreement)}</strong> of {count(shadow.compared)} compared.
      </p>
      <Facts
        facts={{
          Differed: `${count(shadow.differed)}, of which ${count(shadow.failed)} failed`,
          "Largest gap": element(shadow.max_absolute),
          "Last difference": shadow.last_difference,
          Dropped: shadow.dropped > 0 && count(shadow.dropped),
          Started: <Time time={shadow.since} />,
        }}
      />
    </>
  );
}
