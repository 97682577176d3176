import { useState } from "react";
import { useLocation } from "wouter";
import { useChange } from "@/api/change";
import { deleteModel, deleteVersion } from "@/api/models";
import type { Model, Version } from "@/api/types";
import { plural } from "@/lib/format";
import { modelUrl } from "@/lib/url";
import { Field } from "@/ui/controls";
import { ConfirmDelete, Dialog } from "@/ui/Dialog";
import { toast } from "@/ui/Toast";
import { useRouting } from "./requests";

interface Props {
  model: Model;
  onClose: () => void;
}

export function AliasDialog({ model, version, onClose }: Props & { version: Version }) {
  const [alias, setAlias] = useState("");
  const change = useRouting(model.name);
  const valid = /^[A-Za-z][\w.-]{0,63}$/.test(alias);
  const hint = Object.hasOwn(model.aliases, alias)
    ? `It moves here from version ${model.aliases[alias]}.`
    : "Clients can use it wherever they give a version.";
  return (
    <Dialog
      title={`Name version ${version.version}`}
      action="Save"
      request={change}
      disabled={!valid}
      onClose={onClose}
      onSubmit={() => change.mutate((to) => to.setAlias(alias, version.version), { onSuccess: onClose })}
    >
      <Field
        label="Alias"
        hint={hint}
        fault={alias && !valid ? "Start with a letter, and use up to 64 letters, digits, _ . and -." : undefined}
      >
        <input
          value={alias}
          placeholder="stable"
          autoComplete="off"
          onChange={(event) => setAlias(event.target.value)}
        />
      </Field>
    </Dialog>
  );
}

export function RollBackDialog({ model, onClose }: Props) {
  const change = useRouting(model.name);
  return (
    <Dialog
      title={`Roll ${model.name} back?`}
      action="Roll back"
      request={change}
      onClose={onClose}
      onSubmit={() => change.mutate((to) => to.rollBack(), { onSuccess: onClose })}
    >
      <p>
        {model.canary && "The canary ends. "}Version {model.rollback_version} takes all requests that name no version.
      </p>
    </Dialog>
  );
}

export function DeleteVersionDialog({ model, version, onClose }: Props & { version: Version }) {
  const [, navigate] = useLocation();
  const deleting = useChange("models", () => deleteVersion(version));
  const onSuccess = () => {
    toast(`Version ${version.version} is deleted`);
    navigate(modelUrl(model.name, "versions"), { replace: true });
    onClose();
  };
  return (
    <ConfirmDelete
      title={`Delete version ${version.version}?`}
      request={deleting}
      onClose={onClose}
      onSubmit={() => deleting.mutate(undefined, { onSuccess })}
    >
      {version.version === model.default_version && <strong>It is the default, and is taking traffic. </strong>}
      Requests under way finish. This cannot be undone.
    </ConfirmDelete>
  );
}

export function DeleteModelDialog({ model, onClose }: Props) {
  const [, navigate] = useLocation();
  const deleting = useChange("models", async () => {
    await deleteModel(model.name);
    toast(`${model.name} is deleted`);
    navigate("/", { replace: true });
  });
  return (
    <ConfirmDelete
      title={`Delete ${model.name}?`}
      mustType={model.name}
      request={deleting}
      onClose={onClose}
      onSubmit={() => deleting.mutate()}
    >
      This deletes the model, with {plural(model.versions.length, "version")}, and cannot be undone.
    </ConfirmDelete>
  );
}
