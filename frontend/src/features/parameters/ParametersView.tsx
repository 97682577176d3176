import type { Schemas, Version } from "@/api/types";
import { count, element, elementCount, matches, plural, shape, short } from "@/lib/format";
import { useChoice, useParam } from "@/lib/url";
import { Bars } from "@/ui/Bars";
import { Button, IconButton, Search } from "@/ui/controls";
import { Icon } from "@/ui/Icon";
import { Empty, Loaded, Notice, Problem } from "@/ui/states";
import { Card, Table } from "@/ui/surfaces";
import { useDownload, useParameters } from "./requests";

type Parameter = Schemas["ParameterSummary"];

const PAGE = 100;
const byName = new Intl.Collator("en", { numeric: true }).compare;
const FIGURES = {
  elements: (parameter: Parameter) => elementCount(parameter.shape),
  min: (parameter: Parameter) => parameter.min,
  mean: (parameter: Parameter) => parameter.mean,
  max: (parameter: Parameter) => parameter.max,
};
type Column = "name" | keyof typeof FIGURES;

export function ParametersView({ version }: { version: Version }) {
  return (
    <Loaded query={useParameters(version)}>
      {(parameters) =>
        parameters.length ? (
          <ParameterTable version={version} parameters={parameters} />
        ) : (
          <Card>
            <Empty icon="table" title="No parameters">
              This program computes from its inputs alone.
            </Empty>
          </Card>
        )
      }
    </Loaded>
  );
}

function ParameterTable({ version, parameters }: { version: Version; parameters: Parameter[] }) {
  const [search, setSearch] = useParam("search", "", ["page"]);
  const [sort, setSort] = useChoice<Column>("sort", ["name", "elements", "min", "mean", "max"], ["page", "order"]);
  const [order, setOrder] = useChoice("order", ["ascending", "descending"], ["page"]);
  const [pageText, setPage] = useParam("page", "1");
  const download = useDownload(version);

  const compare = (a: Parameter, b: Parameter) =>
    (sort === "name" ? 0 : (FIGURES[sort](a) ?? -Infinity) - (FIGURES[sort](b) ?? -Infinity)) || byName(a.name, b.name);
  const found = parameters.filter(({ name }) => matches(name, search)).sort(compare);
  if (order === "descending") found.reverse();
  const pages = Math.ceil(found.length / PAGE);
  const page = Math.max(1, Math.min(pages, parseInt(pageText) || 1));
  const broken = parameters.filter((parameter) => parameter.non_finite > 0).length;
  const total = parameters.reduce((sum, parameter) => sum + FIGURES.elements(parameter), 0);

  const heading = (column: Column, text: string) => (
    <th className={column === "name" ? undefined : "number"} aria-sort={sort === column ? order : undefined}>
      <button
        type="button"
        onClick={() =>
          sort === column ? setOrder(order === "ascending" ? "descending" : "ascending") : setSort(column)
        }
      >
        {text}
        {sort === column && <Icon name={order === "ascending" ? "up" : "down"} size={13} />}
      </button>
    </th>
  );

  return (
    <>
      {broken > 0 && <Notice tone="warn">There is NaN or infinity in {plural(broken, "parameter")}.</Notice>}
      <Problem error={download.error} />
      <Card
        flush
        title={`${plural(parameters.length, "parameter")}, ${short(total)} elements`}
        aside={<Search label="Search parameters" value={search} onChange={setSearch} />}
      >
        {found.length === 0 ? (
          <Empty icon="search" title="No parameter matches" />
        ) : (
          <Table
            dense
            label="Parameters"
            head={
              <>
                {heading("name", "Name")}
                <th>Type</th>
                <th>Shape</th>
                {heading("elements", "Elements")}
                {heading("min", "Min")}
                {heading("mean", "Mean")}
                {heading("max", "Max")}
                <th>Histogram</th>
                <th>
                  <span className="unseen">Download</span>
                </th>
              </>
            }
          >
            {found.slice((page - 1) * PAGE, page * PAGE).map((parameter) => (
              <tr key={parameter.name}>
                <th scope="row">
                  <span className="mono">{parameter.name}</span>{" "}
                  {!parameter.used && <span className="badge">Unused</span>}{" "}
                  {parameter.non_finite > 0 && (
                    <span className="badge bad">{count(parameter.non_finite)} not finite</span>
                  )}
                </th>
                <td className="mono muted">{parameter.datatype}</td>
                <td className="mono">{shape(parameter.shape)}</td>
                <td className="number">{count(FIGURES.elements(parameter))}</td>
                <td className="number">{element(parameter.min)}</td>
                <td className="number">{element(parameter.mean)}</td>
                <td className="number">{element(parameter.max)}</td>
                <td>
                  {parameter.histogram.length > 0 && (
                    <Bars
                      values={parameter.histogram}
                      width={128}
                      height={26}
                      label={`From ${element(parameter.min)} to ${element(parameter.max)}`}
                    />
                  )}
                </td>
                <td className="number">
                  <IconButton
                    icon="download"
                    label={`Download ${parameter.name}`}
                    busy={download.isPending && download.variables === parameter.name}
                    onClick={() => download.mutate(parameter.name)}
                  />
                </td>
              </tr>
            ))}
          </Table>
        )}
      </Card>
      {pages > 1 && (
        <nav className="row" aria-label="Pages">
          <span className="muted push">
            Page {page} of {pages}
          </span>
          <Button disabled={page === 1} onClick={() => setPage(String(page - 1))}>
            Previous
          </Button>
          <Button disabled={page === pages} onClick={() => setPage(String(page + 1))}>
            Next
          </Button>
        </nav>
      )}
    </>
  );
}
