import { Component, Suspense, type ReactNode } from "react";
import { Button } from "@/ui/controls";
import { Loading, Problem } from "@/ui/states";

/** Waits for a view's code, and catches its failure, as when an upgrade has replaced the files of an open page. */
export class Boundary extends Component<{ children: ReactNode }, { error?: Error }> {
  state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error) {
    return { error };
  }

  render() {
    const { error } = this.state;
    if (!error) return <Suspense fallback={<Loading />}>{this.props.children}</Suspense>;
    return (
      <Problem error={new Error(`This view could not be shown. ${error.message}`)}>
        <div>
          <Button className="compact" onClick={() => location.reload()}>
            Reload the page
          </Button>
        </div>
      </Problem>
    );
  }
}
