import { useState } from "react";
import { useLocation } from "wouter";
import { useChange } from "@/api/change";
import type { Pipeline } from "@/api/types";
import { jpegUrl, save } from "@/lib/files";
import { plural } from "@/lib/format";
import { Answer } from "@/ui/Answer";
import { Button } from "@/ui/controls";
import { ConfirmDelete } from "@/ui/Dialog";
import { DropZone } from "@/ui/DropZone";
import { Snippets } from "@/ui/Snippets";
import { Loaded, Loading, Problem } from "@/ui/states";
import { Card, PageHeader } from "@/ui/surfaces";
import { Timing } from "@/ui/Timing";
import { toast } from "@/ui/Toast";
import { PipelineDialog } from "./PipelineDialog";
import { deletePipeline, usePipeline, useRead } from "./requests";
import { Steps } from "./Steps";

export function PipelinePage({ name }: { name: string }) {
  const [, navigate] = useLocation();
  const query = usePipeline(name);
  const [open, setOpen] = useState<"edit" | "delete">();
  const close = () => setOpen(undefined);
  const deleting = useChange("pipelines", async () => {
    await deletePipeline(name);
    toast(`${name} is deleted`);
    navigate("/pipelines", { replace: true });
  });
  return (
    <>
      <PageHeader title={name} about="An OCR pipeline.">
        {query.isSuccess && (
          <>
            <Button onClick={() => setOpen("edit")}>Edit</Button>
            <Button icon="trash" onClick={() => setOpen("delete")}>
              Delete
            </Button>
          </>
        )}
      </PageHeader>
      <Loaded query={query}>
        {(pipeline) => (
          <>
            <Steps pipeline={pipeline} />
            <Reader pipeline={pipeline} />
          </>
        )}
      </Loaded>
      {open === "edit" && <PipelineDialog existing={query.data} onClose={close} />}
      {open === "delete" && (
        <ConfirmDelete title={`Delete ${name}?`} request={deleting} onClose={close} onSubmit={() => deleting.mutate()}>
          Its models stay, and requests under way finish.
        </ConfirmDelete>
      )}
    </>
  );
}

function Reader({ pipeline }: { pipeline: Pipeline }) {
  const read = useRead(pipeline);
  const { data, variables: file } = read;
  const pages = data?.reply.results ?? [];
  const text = pages.map((page) => page.rec_texts.join("\n")).join("\n\n");
  return (
    <>
      <DropZone
        icon="picture"
        slim={!!file}
        title={file ? "Drop another" : "Drop or paste a picture or a PDF"}
        hint="Every page is read, in reading order."
        onFiles={([dropped]) => read.mutate(dropped!)}
      />
      {file && (
        <Card
          title={file.name}
          aside={
            !read.isPending && (
              <>
                {data && <Timing ms={data.ms} />}
                <Button className="compact" icon="play" onClick={() => read.mutate(file)}>
                  Run again
                </Button>
                {data && (
                  <Button
                    className="compact"
                    icon="download"
                    onClick={() => save(new Blob([text]), `${file.name}.txt`)}
                  >
                    Text
                  </Button>
                )}
              </>
            )
          }
        >
          {read.isPending && <Loading what="Reading" />}
          <Problem error={read.error} />
          {pages.map(({ image, width, height, rec_texts, rec_scores, rec_polys }, page) => (
            <div key={page} className="stack tight">
              <h3>
                {pages.length > 1 && `Page ${page + 1}: `}
                {plural(rec_texts.length, "line")}
              </h3>
              <Answer
                picture={{ url: jpegUrl(image) ?? data?.picture ?? "", width, height }}
                none="No text was found."
                findings={rec_texts.map((line, index) => ({
                  text: line,
                  score: rec_scores[index],
                  corners: rec_polys[index],
                }))}
              />
            </div>
          ))}
        </Card>
      )}
      <Snippets
        call={{
          path: `/api/pipelines/${encodeURIComponent(pipeline.name)}/predict`,
          body: { files: [file?.name ?? "page.png"] },
        }}
      />
    </>
  );
}
