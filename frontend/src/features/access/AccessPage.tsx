import { useState } from "react";
import { apiKey } from "@/api/client";
import type { Schemas } from "@/api/types";
import { short, words } from "@/lib/format";
import { useParam } from "@/lib/url";
import { Button } from "@/ui/controls";
import { Copyable } from "@/ui/Snippets";
import { Empty, Loaded, Notice } from "@/ui/states";
import { Card, PageHeader, Table } from "@/ui/surfaces";
import { Time } from "@/ui/version";
import { NewKeyDialog, RevokeDialog } from "./dialogs";
import { AUDIT_PAGE, useAccess, useAudit, useKeys } from "./requests";
import { KeyForm } from "./SignIn";

export function AccessPage() {
  const access = useAccess();
  const [making, setMaking] = useState<{ first: boolean }>();
  const [made, setMade] = useState<Schemas["NewKey"]>();
  return (
    <>
      <PageHeader title="Access" about="Who may use this server, and what they changed.">
        {access.data?.role === "admin" && (
          <Button className="primary" icon="plus" onClick={() => setMaking({ first: access.data?.mode === "local" })}>
            Make a key
          </Button>
        )}
      </PageHeader>
      {made && (
        <Card title={`The secret of ${made.name}`}>
          <p className="muted">Keep it somewhere safe now. It is never shown again.</p>
          <Copyable label="Secret" text={made.secret}>
            <Button className="compact" onClick={() => setMade(undefined)}>
              I have kept it
            </Button>
          </Copyable>
        </Card>
      )}
      <Loaded query={access}>
        {(standing) => (
          <>
            <Standing {...standing} />
            {standing.role === "admin" ? (
              <>
                <Keys />
                <Audit />
              </>
            ) : (
              <Card title={apiKey.get() ? "Use another key" : "Sign in"}>
                <KeyForm refusal={null} />
              </Card>
            )}
          </>
        )}
      </Loaded>
      {making && (
        <NewKeyDialog
          first={making.first}
          onClose={() => setMaking(undefined)}
          onMade={(key) => {
            setMade(key);
            setMaking(undefined);
          }}
        />
      )}
    </>
  );
}

function Standing({ mode, caller, role }: Schemas["Access"]) {
  if (mode === "local")
    return <Notice>This server answers only its own machine, and asks for no key until the first is made.</Notice>;
  if (mode === "open")
    return (
      <Notice tone="warn">
        This server asks nobody for a key, because <code>paddock.access.open</code> is set.
      </Notice>
    );
  return (
    <Notice tone={role ? "good" : "info"}>
      This server asks for a key.{" "}
      {role && (
        <>
          You are <code>{caller}</code>, with the role {role}.{" "}
        </>
      )}
      {role !== "admin" && "Keys and the audit log need the role admin."}
    </Notice>
  );
}

function Keys() {
  const [revoking, setRevoking] = useState<Schemas["Key"]>();
  return (
    <Card flush title="Keys">
      <Loaded query={useKeys()}>
        {(keys) =>
          keys.length === 0 ? (
            <Empty icon="key" title="No keys yet">
              Give each client its own, so that you can revoke it alone.
            </Empty>
          ) : (
            <Table
              label="API keys"
              head={
                <>
                  <th>Key</th>
                  <th>Role</th>
                  <th className="number wide-only">Most req/s</th>
                  <th className="wide-only">Made</th>
                  <th>
                    <span className="unseen">Revocation</span>
                  </th>
                </>
              }
            >
              {keys.toReversed().map((key) => (
                <tr key={key.id}>
                  <th scope="row">
                    <span className="name">{key.name}</span>
                    <div className="mono muted">pdk_{key.id}…</div>
                  </th>
                  <td>
                    <span className={`badge ${key.revoked ? "" : "info"}`}>{words(key.role)}</span>
                  </td>
                  <td className="number wide-only">
                    {key.requests_per_second === null ? "Default" : short(key.requests_per_second)}
                  </td>
                  <td className="wide-only">
                    <Time time={key.created} />
                    <div className="muted small wrap">by {key.created_by}</div>
                  </td>
                  <td className="number">
                    {key.revoked ? (
                      <span className="badge bad" title={new Date(key.revoked).toLocaleString()}>
                        Revoked
                      </span>
                    ) : (
                      <Button className="compact" aria-label={`Revoke ${key.name}`} onClick={() => setRevoking(key)}>
                        Revoke
                      </Button>
                    )}
                  </td>
                </tr>
              ))}
            </Table>
          )
        }
      </Loaded>
      {revoking && <RevokeDialog target={revoking} onClose={() => setRevoking(undefined)} />}
    </Card>
  );
}

function Audit() {
  const [before, setBefore] = useParam("before");
  const audit = useAudit(parseInt(before) || undefined);
  const last = audit.data?.[AUDIT_PAGE - 1];
  return (
    <Card
      flush
      title="Audit log"
      aside={
        <>
          <Button className="compact" disabled={!before} onClick={() => setBefore("")}>
            Newest
          </Button>
          <Button className="compact" disabled={!last} onClick={() => setBefore(String(last?.id))}>
            Older
          </Button>
        </>
      }
    >
      <Loaded query={audit}>
        {(entries) =>
          entries.length === 0 ? (
            <Empty icon="table" title="No changes to show" />
          ) : (
            <Table
              dense
              label="Changes"
              head={
                <>
                  <th>When</th>
                  <th>Who</th>
                  <th>What</th>
                  <th className="number">Status</th>
                </>
              }
            >
              {entries.map((entry) => (
                <tr key={entry.id}>
                  <td>
                    <Time time={entry.time} />
                  </td>
                  <td className="mono wrap">
                    {entry.caller}
                    <div className="muted">{entry.address}</div>
                  </td>
                  <td className="mono wrap">
                    {entry.action}
                    <div className="muted">{entry.detail}</div>
                  </td>
                  <td className="number">
                    <span className={`badge ${entry.status < 400 ? "good" : "bad"}`}>{entry.status}</span>
                  </td>
                </tr>
              ))}
            </Table>
          )
        }
      </Loaded>
    </Card>
  );
}
