import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { lazy, useEffect, useState } from "react";
import { Redirect, Route, Switch } from "wouter";
import { AccessPage } from "@/features/access/AccessPage";
import { ModelsPage } from "@/features/models/ModelsPage";
import { PipelinePage } from "@/features/pipelines/PipelinePage";
import { PipelinesPage } from "@/features/pipelines/PipelinesPage";
import { UploadPage } from "@/features/upload/UploadPage";
import { ModelPage } from "./ModelPage";
import { NotFound } from "./NotFound";
import { Shell } from "./Shell";

const MonitorPage = lazy(() => import("@/features/monitor/MonitorPage"));

// The server may be on this machine, so the browser's being offline says nothing. Live views poll, which retries.
const always = { networkMode: "always", retry: false } as const;

/** Dashboard.java lists these paths too. */
export function App() {
  const [cache] = useState(() => new QueryClient({ defaultOptions: { queries: always, mutations: always } }));
  return (
    <QueryClientProvider client={cache}>
      <Shell>
        <Switch>
          <Route path="/">
            <ModelsPage />
          </Route>
          <Route path="/models">
            <Redirect to="/" replace />
          </Route>
          <Route path="/models/:name/:tab?">
            {({ name, tab }) => <ModelPage key={name} name={name} tab={tab ?? ""} />}
          </Route>
          <Route path="/upload">
            <FreshUpload />
          </Route>
          <Route path="/pipelines">
            <PipelinesPage />
          </Route>
          <Route path="/pipelines/:name">{({ name }) => <PipelinePage key={name} name={name} />}</Route>
          <Route path="/monitor">
            <MonitorPage />
          </Route>
          <Route path="/access">
            <AccessPage />
          </Route>
          <Route>
            <h1 className="unseen">Not found</h1>
            <NotFound title="There is no such page" />
          </Route>
        </Switch>
      </Shell>
    </QueryClientProvider>
  );
}

/** Following a link to the upload page starts a new upload, even from that page. */
function FreshUpload() {
  const [visit, setVisit] = useState(0);
  useEffect(() => {
    const next = () => setVisit((count) => count + 1);
    // The router announces each pushState with an event of that name.
    addEventListener("pushState", next);
    return () => removeEventListener("pushState", next);
  }, []);
  return <UploadPage key={visit} />;
}
