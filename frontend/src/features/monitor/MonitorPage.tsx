import { Link } from "wouter";
import { useModels } from "@/api/models";
import { failures, failureShare, useDevices, useHistory } from "@/api/monitor";
import type { Schemas } from "@/api/types";
import { bytes, count, millis, percent, plural, short } from "@/lib/format";
import { modelUrl, useChoice, useParam } from "@/lib/url";
import { Segments } from "@/ui/controls";
import { Loaded, Notice } from "@/ui/states";
import { Card, PageHeader, Table, Tile } from "@/ui/surfaces";
import { Chart } from "./Chart";
import "./monitor.css";

type History = Schemas["History"];

const SECONDS = { "5m": 300, "1h": 3600 };

export default function MonitorPage() {
  const [window, setWindow] = useChoice("window", ["5m", "1h"]);
  const [model, setModel] = useParam("model");
  const history = useHistory({ window, model: model || undefined });
  const names = new Set([...(useModels().data?.map(({ name }) => name) ?? []), ...(model ? [model] : [])]);
  return (
    <>
      <PageHeader title="Monitor" about="This server's traffic and load, live.">
        <select aria-label="Model" value={model} onChange={(event) => setModel(event.target.value)}>
          <option value="">All models</option>
          {[...names].map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
        <Segments
          label="Window"
          value={window}
          options={[
            ["5m", "5 minutes"],
            ["1h", "1 hour"],
          ]}
          onChange={setWindow}
        />
      </PageHeader>
      <Loaded query={history}>
        {(data) => (
          <>
            <TrafficCharts history={data} seconds={SECONDS[window]} />
            <Devices history={data} seconds={SECONDS[window]} />
            {!model && data.models.length > 0 && <Busiest models={data.models} />}
          </>
        )}
      </Loaded>
    </>
  );
}

function TrafficCharts({ history: { total, points, step_seconds }, seconds }: { history: History; seconds: number }) {
  const over = { points, seconds };
  return (
    <>
      {total.requests === 0 && (
        <Notice>
          No requests came in this time. Open a <Link href="/">model</Link> and try it.
        </Notice>
      )}
      <div className="tiles">
        <Tile
          label="Requests a second"
          value={short(total.requests_per_second)}
          note={`${count(total.requests)} in all`}
        />
        <Tile
          label="Latency, p50"
          value={millis(total.p50_ms)}
          note={`${millis(total.queue_ms)} waiting, on average`}
        />
        <Tile label="Latency, p99" value={millis(total.p99_ms)} note={`p95 ${millis(total.p95_ms)}`} />
        <Tile label="Failed" value={percent(failureShare(total))} note={plural(failures(total), "request")} />
      </div>
      <div className="columns">
        <Chart
          title="Requests a second"
          {...over}
          format={short}
          lines={[
            { label: "Answered", colour: "green", of: (point) => point.outcomes.success / step_seconds },
            { label: "Failed", colour: "red", of: (point) => failures(point) / step_seconds },
          ]}
        />
        <Chart
          title="Latency"
          {...over}
          format={millis}
          lines={[
            { label: "p50", colour: "green", of: (point) => point.p50_ms },
            { label: "p95", colour: "blue", of: (point) => point.p95_ms },
            { label: "p99", colour: "violet", of: (point) => point.p99_ms },
          ]}
        />
      </div>
      <div className="charts">
        <Chart
          title="Batch size"
          {...over}
          format={short}
          atLeast={2}
          lines={[{ label: "Mean requests in a run", colour: "cyan", of: (point) => point.batch_size }]}
        />
        <Chart
          title="Queue"
          {...over}
          format={short}
          atLeast={4}
          lines={[{ label: "Most requests waiting", colour: "amber", of: (point) => point.queued }]}
        />
        <Chart
          title="Errors"
          {...over}
          format={short}
          atLeast={4}
          lines={[
            { label: "Refused", colour: "grey", of: (point) => point.outcomes.refused },
            { label: "Overload", colour: "amber", of: (point) => point.outcomes.overloaded },
            { label: "Timeout", colour: "violet", of: (point) => point.outcomes.timeout },
            { label: "Fault", colour: "red", of: (point) => point.outcomes.error },
          ]}
        />
      </div>
    </>
  );
}

function Devices({ history, seconds }: { history: History; seconds: number }) {
  return (
    <Loaded query={useDevices()}>
      {({ devices, notes }) => (
        <>
          {devices.map((device) => {
            const points = history.devices.find(({ name }) => name === device.name)?.points ?? [];
            return (
              <section key={device.name} className="stack">
                <header className="row device-heading">
                  <h2>{device.name}</h2>
                  <span className="muted">{device.description}</span>
                  <span className="badge push">
                    {device.busy_workers} of {plural(device.workers, "worker")} busy
                  </span>
                  <span className="badge">
                    {plural(device.versions.length, "version")} loaded, {bytes(device.model_bytes)}
                  </span>
                </header>
                <div className="columns">
                  <Chart
                    title={`Load on ${device.name}`}
                    points={points}
                    seconds={seconds}
                    format={percent}
                    lines={[{ label: "Busy", colour: "blue", of: (point) => point.busy_share }]}
                  />
                  <Chart
                    title={`Memory on ${device.name}, of ${bytes(device.memory_bytes)}`}
                    points={points}
                    seconds={seconds}
                    format={bytes}
                    lines={[
                      {
                        label: "Used",
                        colour: "violet",
                        of: (point) => point.memory_used_bytes,
                      },
                    ]}
                  />
                </div>
              </section>
            );
          })}
          {notes.map((note) => (
            <p key={note} className="muted small wrap">
              {note}
            </p>
          ))}
        </>
      )}
    </Loaded>
  );
}

function Busiest({ models }: { models: History["models"] }) {
  return (
    <Card flush title="Busiest models">
      <Table
        label="Traffic by model"
        head={
          <>
            <th>Model</th>
            {["Requests", "p50", "p95", "p99", "Batch", "Failed"].map((name) => (
              <th key={name} className="number">
                {name}
              </th>
            ))}
          </>
        }
      >
        {models.map(({ name, traffic }) => (
          <tr key={name}>
            <th scope="row">
              <Link className="name" href={modelUrl(name)}>
                {name}
              </Link>
            </th>
            {[
              count(traffic.requests),
              ...[traffic.p50_ms, traffic.p95_ms, traffic.p99_ms].map(millis),
              short(traffic.batch_size),
              percent(failureShare(traffic)),
            ].map((figure, column) => (
              <td key={column} className="number">
                {figure}
              </td>
            ))}
          </tr>
        ))}
      </Table>
    </Card>
  );
}
