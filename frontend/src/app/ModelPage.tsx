import { lazy, type ComponentType } from "react";
import { Link } from "wouter";
import { ApiError } from "@/api/client";
import { leadingVersion, useModel, versionKey } from "@/api/models";
import type { Model, Version } from "@/api/types";
import { Overview } from "@/features/models/Overview";
import { ParametersView } from "@/features/parameters/ParametersView";
import { TryView } from "@/features/try/TryView";
import { VersionsView } from "@/features/versions/VersionsView";
import { modelUrl, useParam } from "@/lib/url";
import { Icon } from "@/ui/Icon";
import { Loaded, Problem } from "@/ui/states";
import { PageHeader } from "@/ui/surfaces";
import { Roles, StateBadge } from "@/ui/version";
import { Boundary } from "./Boundary";
import { NotFound } from "./NotFound";

const TABS: { path: string; label: string; View?: ComponentType<{ version: Version }> }[] = [
  { path: "", label: "Overview", View: Overview },
  { path: "try", label: "Try it", View: TryView },
  { path: "graph", label: "Graph", View: lazy(() => import("@/features/graph/GraphView")) },
  { path: "parameters", label: "Parameters", View: ParametersView },
  { path: "versions", label: "Versions" },
];

export function ModelPage({ name, tab }: { name: string; tab: string }) {
  const query = useModel(name);
  const [asked, setAsked] = useParam("version");
  const model = query.error instanceof ApiError && query.error.status === 404 ? undefined : query.data;
  const version = model && (asked ? versionNamed(model, asked) : leadingVersion(model));
  const upload = `/upload?model=${encodeURIComponent(name)}`;

  const content = (model: Model) => {
    if (tab === "versions") return <VersionsView model={model} />;
    const View = TABS.find(({ path }) => path === tab)?.View;
    if (!View) return <NotFound title="There is no such page" />;
    if (!version && asked)
      return (
        <NotFound title={`There is no version ${asked}`} href={modelUrl(name, "versions")} action="See the versions" />
      );
    if (!version) return <NotFound title="This model has no versions" href={upload} action="Upload one" />;
    const { error } = version;
    return (
      <Boundary key={[tab, ...versionKey(version)].join("/")}>
        {error && <Problem error={new ApiError(503, error.code, error.detail, error.remedy)} />}
        <View version={version} />
      </Boundary>
    );
  };

  return (
    <>
      <PageHeader
        title={name}
        beside={
          model &&
          version &&
          tab !== "versions" && (
            <>
              <StateBadge state={version.state} />
              <Roles model={model} version={version} />
            </>
          )
        }
      >
        {model && version && tab !== "versions" && (
          <select aria-label="Version" value={version.version} onChange={(event) => setAsked(event.target.value)}>
            {model.versions.toReversed().map((each) => (
              <option key={each.version} value={each.version}>
                Version {each.version}
              </option>
            ))}
          </select>
        )}
        {model && (
          <>
            <Link className="button" href={`/monitor?model=${encodeURIComponent(name)}`}>
              <Icon name="pulse" />
              Traffic
            </Link>
            <Link className="button" href={upload}>
              <Icon name="upload" />
              New version
            </Link>
          </>
        )}
      </PageHeader>
      {model && (
        <nav className="tabs" aria-label="Views of this model">
          {TABS.map(({ path, label }) => (
            <Link key={path} href={modelUrl(name, path, asked)} aria-current={path === tab ? "page" : undefined}>
              {label}
            </Link>
          ))}
        </nav>
      )}
      <Loaded query={query}>{content}</Loaded>
    </>
  );
}

function versionNamed({ versions, aliases }: Model, numberOrAlias: string) {
  const number = Object.hasOwn(aliases, numberOrAlias) ? aliases[numberOrAlias] : Number(numberOrAlias);
  return versions.find(({ version }) => version === number);
}
