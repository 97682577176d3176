import { useState } from "react";
import { Link } from "wouter";
import { pipelineUrl } from "@/lib/url";
import { Button } from "@/ui/controls";
import { Icon } from "@/ui/Icon";
import { Empty, Loaded } from "@/ui/states";
import { Card, PageHeader } from "@/ui/surfaces";
import { PipelineDialog } from "./PipelineDialog";
import { usePipelines } from "./requests";
import { Steps } from "./Steps";

export function PipelinesPage() {
  const query = usePipelines();
  const [assembling, setAssembling] = useState(false);
  const assemble = (
    <Button className="primary" icon="plus" onClick={() => setAssembling(true)}>
      Assemble a pipeline
    </Button>
  );
  return (
    <>
      <PageHeader title="Pipelines" about="Models that work together to read pictures and documents.">
        {!!query.data?.length && assemble}
      </PageHeader>
      <Loaded query={query}>
        {(pipelines) =>
          pipelines.length ? (
            pipelines.map((pipeline) => (
              <Card
                key={pipeline.name}
                title={pipeline.name}
                aside={
                  <Link
                    className="button compact"
                    aria-label={`Try ${pipeline.name}`}
                    href={pipelineUrl(pipeline.name)}
                  >
                    <Icon name="play" />
                    Try
                  </Link>
                }
              >
                <Steps pipeline={pipeline} />
              </Card>
            ))
          ) : (
            <Card>
              <Empty icon="pipeline" title="Read text with two models" actions={assemble}>
                An OCR pipeline finds lines with a detector, and reads them with a recogniser. It follows each model's
                rollouts.
              </Empty>
            </Card>
          )
        }
      </Loaded>
      {assembling && <PipelineDialog onClose={() => setAssembling(false)} />}
    </>
  );
}
