import { Component, type ReactNode } from "react";
import { Page } from "../ui/page.tsx";
import { Button, type Children, Placeholder } from "../ui/parts.tsx";

interface Props extends Children {
  /** Another page gets another try. */
  readonly page: string;
}

interface State {
  readonly page?: string;
  readonly fault?: string;
}

/** A page that throws would otherwise take the navigation with it, and leave a blank window. */
export class FaultBoundary extends Component<Props, State> {
  override state: State = {};

  static getDerivedStateFromError(error: unknown): State {
    return { fault: String(error) };
  }

  static getDerivedStateFromProps({ page }: Props, state: State): State | null {
    return page === state.page ? null : { page, fault: undefined };
  }

  override render(): ReactNode {
    const { fault } = this.state;
    if (fault === undefined) return this.props.children;
    return (
      <Page title="Error">
        <Placeholder title="The console could not draw this page">
          <p>If the server has been upgraded since this tab was opened, reloading mends it.</p>
          <code>{fault}</code>
          <Button onPress={() => location.reload()}>Reload</Button>
        </Placeholder>
      </Page>
    );
  }
}
