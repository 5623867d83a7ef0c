import type { ReactNode } from "react";
import { Link } from "react-router";
import { Page } from "../ui/page.tsx";
import { Placeholder } from "../ui/parts.tsx";

export function NotFoundPage(): ReactNode {
  return (
    <Page title="Not found">
      <Placeholder title="The console has no page at this address">
        <Link to="/">Go to the overview</Link>
      </Placeholder>
    </Page>
  );
}
