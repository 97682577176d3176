import { useExport, useFiles } from "@/api/models";
import { failureShare } from "@/api/monitor";
import type { Version } from "@/api/types";
import { bytes, count, millis, percent, short } from "@/lib/format";
import { Button } from "@/ui/controls";
import { Loaded, Problem } from "@/ui/states";
import { Card, Table, Tile } from "@/ui/surfaces";
import { VersionSummary } from "@/ui/version";

const MOST_FILES = 100;

export function Overview({ version }: { version: Version }) {
  const files = useFiles(version);
  const exporting = useExport();
  const { traffic } = version;
  return (
    <>
      {traffic && (
        <div className="tiles">
          <Tile label="Requests a second" value={short(traffic.requests_per_second)} note="Last minute" />
          <Tile label="Latency, p50" value={millis(traffic.p50_ms)} note={`p99 ${millis(traffic.p99_ms)}`} />
          <Tile label="Batch size" value={short(traffic.batch_size)} note="Requests in a run" />
          <Tile label="Failed" value={percent(failureShare(traffic))} note={`of ${count(traffic.requests)}`} />
        </div>
      )}
      <VersionSummary version={version} />
      <Problem error={exporting.error} />
      <Card
        title="Files"
        flush
        aside={
          <Button
            className="compact"
            icon="download"
            busy={exporting.isPending}
            onClick={() => exporting.mutate(version)}
          >
            Export the pruned model
          </Button>
        }
      >
        <Loaded query={files}>
          {(all) => (
            <Table
              label="Stored files"
              head={
                <>
                  <th>Name</th>
                  <th className="wide-only">SHA-256</th>
                  <th className="number">Size</th>
                </>
              }
            >
              {all.slice(0, MOST_FILES).map((file, index) => (
                <tr key={index}>
                  <td className="mono wrap">{file.name}</td>
                  <td className="mono muted wrap wide-only">{file.sha256}</td>
                  <td className="number">{bytes(file.size_bytes)}</td>
                </tr>
              ))}
              {all.length > MOST_FILES && (
                <tr>
                  <td colSpan={3} className="muted">
                    and {count(all.length - MOST_FILES)} more
                  </td>
                </tr>
              )}
            </Table>
          )}
        </Loaded>
      </Card>
    </>
  );
}
