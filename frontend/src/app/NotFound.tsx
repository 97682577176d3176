import { Link } from "wouter";
import { Empty } from "@/ui/states";
import { Card } from "@/ui/surfaces";

export function NotFound({
  title,
  href = "/",
  action = "See the models",
}: {
  title: string;
  href?: string;
  action?: string;
}) {
  return (
    <Card>
      <Empty
        icon="search"
        title={title}
        actions={
          <Link className="button" href={href}>
            {action}
          </Link>
        }
      />
    </Card>
  );
}
