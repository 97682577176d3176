import { Link } from "wouter";
import { leadingVersion, useModels } from "@/api/models";
import { failureShare, useDevices, useHistory } from "@/api/monitor";
import type { Model } from "@/api/types";
import { bytes, count, matches, millis, NONE, percent, plural, short, words } from "@/lib/format";
import { modelUrl, useParam } from "@/lib/url";
import { Button, Search } from "@/ui/controls";
import { Icon } from "@/ui/Icon";
import { Snippets } from "@/ui/Snippets";
import { Empty, Loaded } from "@/ui/states";
import { Card, PageHeader, Table, Tile } from "@/ui/surfaces";
import { StateBadge, Time } from "@/ui/version";

const uploadLink = (
  <Link href="/upload" className="button primary">
    <Icon name="upload" />
    Upload a model
  </Link>
);

export function ModelsPage() {
  const query = useModels();
  return (
    <>
      <PageHeader title="Models" about="What this server answers with.">
        {!!query.data?.length && uploadLink}
      </PageHeader>
      <Loaded query={query}>
        {(models) =>
          models.length ? (
            <>
              <Totals models={models} />
              <ModelTable models={models} />
            </>
          ) : (
            <FirstStep />
          )
        }
      </Loaded>
    </>
  );
}

function FirstStep() {
  return (
    <>
      <Card>
        <Empty icon="model" title="Serve your first model" actions={uploadLink}>
          Drop the folder or the archive that PaddleOCR, PaddleX or <code>paddle.jit.save</code> gave you. It answers
          requests as soon as it is loaded.
        </Empty>
      </Card>
      <Snippets
        title="Or from a terminal"
        call={{ path: "/api/models/my-model/versions", body: { files: ["my-model.tar"] } }}
      />
    </>
  );
}

function Totals({ models }: { models: Model[] }) {
  const total = useHistory({ window: "5m" }).data?.total;
  const devices = useDevices().data?.devices;
  const serving = models.filter((model) => ["ready", "idle"].includes(leadingVersion(model)?.state ?? "")).length;
  return (
    <div className="tiles">
      <Tile label="Serving" value={count(serving)} note={`of ${plural(models.length, "model")}`} />
      <Tile label="Requests a second" value={short(total?.requests_per_second)} note="Last 5 minutes" />
      <Tile label="Latency, p95" value={millis(total?.p95_ms)} note="Last 5 minutes" />
      <Tile
        label="Loaded weights"
        value={bytes(devices?.reduce((sum, device) => sum + device.model_bytes, 0))}
        note={devices && `on ${devices.map(({ name }) => name).join(", ")}`}
      />
    </div>
  );
}

function ModelTable({ models }: { models: Model[] }) {
  const [search, setSearch] = useParam("search");
  const found = models.filter((model) => matches(model.name, search));
  return (
    <Card
      title="Traffic in the last minute"
      aside={<Search label="Search models" value={search} onChange={setSearch} />}
      flush
    >
      {found.length ? (
        <Table
          label="Models"
          head={
            <>
              <th>Model</th>
              <th>State</th>
              <th className="wide-only">Version</th>
              <th className="wide-only">Device</th>
              <th className="number">Req/s</th>
              <th className="number wide-only">p50</th>
              <th className="number">p99</th>
              <th className="number wide-only">Failed</th>
              <th className="number wide-only">Updated</th>
            </>
          }
        >
          {found.map((model) => (
            <ModelRow key={model.name} model={model} />
          ))}
        </Table>
      ) : (
        <Empty
          icon="search"
          title="No model matches"
          actions={<Button onClick={() => setSearch("")}>Clear the search</Button>}
        />
      )}
    </Card>
  );
}

function ModelRow({ model }: { model: Model }) {
  const { name, traffic, canary, shadow } = model;
  const [version, newest] = [leadingVersion(model), model.versions.at(-1)];
  const failed = failureShare(traffic);
  const kind = version?.task?.kind;
  return (
    <tr>
      <th scope="row">
        <Link className="name" href={modelUrl(name)}>
          {name}
        </Link>
        <div className="muted small">{kind ? words(kind) : (version?.format ?? NONE)}</div>
      </th>
      <td>
        {!version ? (
          <span className="badge">No versions</span>
        ) : version.staged && model.default_version === null ? (
          <span className="badge dot">Staged</span>
        ) : (
          <StateBadge state={version.state} />
        )}
      </td>
      <td className="wide-only">
        <div className="row">
          {version ? `v${version.version}` : NONE}
          {canary && (
            <span className="badge warn">
              v{canary.version} canary {percent(canary.weight)}
            </span>
          )}
          {shadow && <span className="badge info">v{shadow.version} shadow</span>}
        </div>
      </td>
      <td className="wide-only mono">{version?.device ?? NONE}</td>
      <td className="number">{short(traffic.requests_per_second)}</td>
      <td className="number wide-only">{millis(traffic.p50_ms)}</td>
      <td className="number">{millis(traffic.p99_ms)}</td>
      <td className={`number wide-only ${failed ? "bad" : ""}`}>{percent(failed)}</td>
      <td className="number wide-only muted">{newest ? <Time time={newest.created} /> : NONE}</td>
    </tr>
  );
}
