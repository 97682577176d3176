import { useState } from "react";
import { Link } from "wouter";
import type { Model, Version } from "@/api/types";
import { bytes, millis, short } from "@/lib/format";
import { modelUrl } from "@/lib/url";
import { Button, IconButton } from "@/ui/controls";
import { Icon } from "@/ui/Icon";
import { Empty, Problem } from "@/ui/states";
import { Card, Table } from "@/ui/surfaces";
import { Roles, StateBadge, Time } from "@/ui/version";
import { CanaryCard } from "./CanaryCard";
import { CompareDialog } from "./CompareDialog";
import { AliasDialog, DeleteModelDialog, DeleteVersionDialog, RollBackDialog } from "./dialogs";
import { useRouting } from "./requests";
import { ShadowCard } from "./ShadowCard";
import { othersThan } from "./VersionSelect";
import "./versions.css";

const VERSION_DIALOGS = { alias: AliasDialog, compare: CompareDialog, delete: DeleteVersionDialog };
type Open = "roll back" | "delete model" | { dialog: keyof typeof VERSION_DIALOGS; version: Version };

export function VersionsView({ model }: { model: Model }) {
  const [open, setOpen] = useState<Open>();
  const change = useRouting(model.name);
  const closing = { model, onClose: () => setOpen(undefined) };
  const VersionDialog = typeof open === "object" && VERSION_DIALOGS[open.dialog];
  return (
    <>
      {model.versions.length > 0 && (
        <div className="columns">
          <CanaryCard model={model} />
          <ShadowCard model={model} />
        </div>
      )}
      <Problem error={change.error} />
      <Card
        flush
        title="History"
        aside={
          <Button
            className="compact"
            icon="undo"
            disabled={model.rollback_version === null}
            onClick={() => setOpen("roll back")}
          >
            Roll back
          </Button>
        }
      >
        {model.versions.length === 0 ? (
          <Empty icon="model" title="No versions are left">
            Upload one, or delete the model.
          </Empty>
        ) : (
          <Table
            label="Versions"
            head={
              <>
                <th>Version</th>
                <th className="wide-only">State</th>
                <th>Routing</th>
                <th className="number wide-only">Req/s</th>
                <th className="number wide-only">p95</th>
                <th className="number wide-only">Size</th>
                <th>
                  <span className="unseen">Actions</span>
                </th>
              </>
            }
          >
            {model.versions.toReversed().map((version) => (
              <VersionRow key={version.version} model={model} version={version} change={change} onOpen={setOpen} />
            ))}
          </Table>
        )}
      </Card>
      <div>
        <Button icon="trash" onClick={() => setOpen("delete model")}>
          Delete this model
        </Button>
      </div>
      {open === "roll back" && <RollBackDialog {...closing} />}
      {open === "delete model" && <DeleteModelDialog {...closing} />}
      {VersionDialog && (
        <VersionDialog
          {...closing}
          version={model.versions.find(({ version }) => version === open.version.version) ?? open.version}
        />
      )}
    </>
  );
}

function VersionRow({
  model,
  version,
  change,
  onOpen,
}: {
  model: Model;
  version: Version;
  change: ReturnType<typeof useRouting>;
  onOpen: (open: Open) => void;
}) {
  const number = version.version;
  const answers = othersThan(model, null).includes(version);
  const pinned = model.pinned_version === number;
  const aliases = Object.keys(model.aliases).filter((alias) => model.aliases[alias] === number);
  return (
    <tr>
      <th scope="row" className="version-name">
        <Link className="name" href={modelUrl(model.name, "", number)}>
          Version {number}
        </Link>
        <div className="muted small">
          <Time time={version.created} />
        </div>
      </th>
      <td className="wide-only">
        <StateBadge state={version.state} />
      </td>
      <td>
        <div className="row">
          {!answers && (
            <span className="narrow-only">
              <StateBadge state={version.state} />
            </span>
          )}
          <Roles model={model} version={version} />
          {aliases.map((alias) => (
            <span key={alias} className="badge">
              <Icon name="tag" size={12} />
              {alias}
              <button
                type="button"
                aria-label={`Remove the alias ${alias}`}
                onClick={() => change.mutate((to) => to.removeAlias(alias))}
              >
                <Icon name="close" size={12} />
              </button>
            </span>
          ))}
        </div>
      </td>
      <td className="number wide-only">{short(version.traffic?.requests_per_second)}</td>
      <td className="number wide-only">{millis(version.traffic?.p95_ms)}</td>
      <td className="number wide-only">{bytes(version.size_bytes)}</td>
      <td>
        <div className="version-actions">
          {number === model.default_version ? (
            <IconButton
              icon="pin"
              label={`Pin version ${number}, so that uploads do not replace it`}
              aria-pressed={pinned}
              onClick={() => change.mutate((to) => (pinned ? to.unpin() : to.pin(number)))}
            />
          ) : (
            <Button
              className="compact"
              aria-label={`Promote version ${number}`}
              disabled={!answers}
              onClick={() => change.mutate((to) => to.promote(number))}
            >
              Promote
            </Button>
          )}
          <IconButton
            icon="compare"
            label={`Compare version ${number}`}
            disabled={!answers || !othersThan(model, number).length}
            onClick={() => onOpen({ dialog: "compare", version })}
          />
          <IconButton
            icon="tag"
            label={`Give version ${number} an alias`}
            onClick={() => onOpen({ dialog: "alias", version })}
          />
          <IconButton
            icon="trash"
            label={`Delete version ${number}`}
            onClick={() => onOpen({ dialog: "delete", version })}
          />
        </div>
      </td>
    </tr>
  );
}
