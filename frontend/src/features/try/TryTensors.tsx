import { useDeferredValue, useMemo } from "react";
import type { Version } from "@/api/types";
import { save } from "@/lib/files";
import { isSendable, requestOf } from "@/lib/tensors";
import { Button, Form } from "@/ui/controls";
import { Snippets } from "@/ui/Snippets";
import { Empty, Loading, Problem } from "@/ui/states";
import { Card } from "@/ui/surfaces";
import { TensorForm, useDrafts } from "@/ui/TensorForm";
import { Timing } from "@/ui/Timing";
import { inferPath, useInfer } from "./requests";
import { TensorOutput } from "./TensorOutput";

const LONGEST_INLINE = 1500;
const saveJson = (json: string, name: string) => save(new Blob([json], { type: "application/json" }), name);

export function TryTensors({ version }: { version: Version }) {
  const [drafts, setDrafts] = useDrafts(version);
  const infer = useInfer(version);
  const settled = useDeferredValue(drafts);
  const json = useMemo(() => (isSendable(settled) ? requestOf(settled) : undefined), [settled]);
  const inline = json !== undefined && json.length <= LONGEST_INLINE;
  const { data } = infer;
  return (
    <>
      <div className="columns">
        <Form onSubmit={() => infer.mutate(requestOf(drafts))}>
          <Card
            title="Inputs"
            aside={
              <Button
                type="submit"
                className="primary"
                icon="play"
                busy={infer.isPending}
                disabled={!isSendable(drafts)}
              >
                Run
              </Button>
            }
          >
            <TensorForm version={version} drafts={drafts} onChange={setDrafts} />
          </Card>
        </Form>
        <Card
          title="Outputs"
          aside={
            data && (
              <>
                <Timing ms={data.ms} />
                <Button className="compact" icon="download" onClick={() => saveJson(data.json, "reply.json")}>
                  JSON
                </Button>
              </>
            )
          }
        >
          {infer.isIdle && (
            <Empty icon="play" title="Nothing has run yet">
              An example is filled in. Press Run.
            </Empty>
          )}
          {infer.isPending && <Loading what="Running" />}
          <Problem error={infer.error} />
          {data?.outputs.map((output, index) => (
            <TensorOutput key={index} {...output} values={output.data ?? []} />
          ))}
        </Card>
      </div>
      {json !== undefined && (
        <Snippets call={{ path: inferPath(version), body: inline ? { json } : { jsonFile: "request.json" } }}>
          {!inline && (
            <Button className="compact" icon="download" onClick={() => saveJson(json, "request.json")}>
              request.json
            </Button>
          )}
        </Snippets>
      )}
    </>
  );
}
