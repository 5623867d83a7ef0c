import type { ReactNode } from "react";
import { Link } from "react-router";
import { Page, Placeholder } from "../ui/parts.tsx";

export function NotFoundPage(): ReactNode {
  return (
    <Page title="Not found">
      <Placeholder title="The console has no page at this address">
        <Link to="/storage">Go to Storage</Link>
      </Placeholder>
    </Page>
  );
}
