import { useState } from "react";
import { apiKey } from "@/api/client";
import type { Schemas } from "@/api/types";
import { words } from "@/lib/format";
import { nameFault } from "@/lib/names";
import { Field } from "@/ui/controls";
import { Dialog } from "@/ui/Dialog";
import { Notice } from "@/ui/states";
import { useCreateKey, useRevokeKey } from "./requests";

const ROLES: Record<Schemas["Role"], string> = {
  infer: "Lists, calls and monitors models.",
  manage: "Also looks inside models, and uploads, routes and deletes them.",
  admin: "Also manages keys, and reads the audit log.",
};

export function NewKeyDialog({
  first,
  onMade,
  onClose,
}: {
  first: boolean;
  onMade: (key: Schemas["NewKey"]) => void;
  onClose: () => void;
}) {
  const [request, setRequest] = useState<Schemas["KeyRequest"]>({ name: "", role: first ? "admin" : "infer" });
  const creating = useCreateKey(first);
  const fault = nameFault(request.name);
  // The secret is handed over even if the dialog was closed meanwhile, since it cannot be asked for again.
  const create = () => void creating.mutateAsync(request).then(onMade, () => {});
  return (
    <Dialog
      title="Make a key"
      action="Make the key"
      request={creating}
      disabled={!request.name || !!fault}
      onClose={onClose}
      onSubmit={create}
    >
      {first && (
        <Notice tone="warn">
          Once the first key is made, the server refuses every client that has none. This tab signs in with it.
        </Notice>
      )}
      <Field label="Name" fault={fault} hint="Who or what will use it.">
        <input
          value={request.name}
          autoComplete="off"
          onChange={(event) => setRequest({ ...request, name: event.target.value })}
        />
      </Field>
      <Field label="Role" hint={ROLES[request.role]}>
        <select
          value={request.role}
          disabled={first}
          onChange={(event) => setRequest({ ...request, role: event.target.value as Schemas["Role"] })}
        >
          {Object.keys(ROLES).map((role) => (
            <option key={role} value={role}>
              {words(role)}
            </option>
          ))}
        </select>
      </Field>
      <Field label="Most requests a second" hint="On each replica.">
        <input
          type="number"
          min={1}
          placeholder="Default"
          value={request.requests_per_second ?? ""}
          onChange={({ target }) =>
            setRequest({ ...request, requests_per_second: target.value === "" ? undefined : target.valueAsNumber })
          }
        />
      </Field>
    </Dialog>
  );
}

export function RevokeDialog({ target, onClose }: { target: Schemas["Key"]; onClose: () => void }) {
  const revoking = useRevokeKey(target.id);
  return (
    <Dialog
      danger
      title={`Revoke ${target.name}?`}
      action="Revoke"
      request={revoking}
      onClose={onClose}
      onSubmit={() => revoking.mutate(undefined, { onSuccess: onClose })}
    >
      <p>
        {apiKey.get().startsWith(`pdk_${target.id}`) && <strong>This tab is signed in with it. </strong>}
        Clients that use it will be refused. This cannot be undone.
      </p>
    </Dialog>
  );
}
