import type { ReactNode } from "react";
import { useMatch, useNavigate } from "react-router";
import { refresh } from "../api/cache.ts";
import { valuesOf } from "../ui/fields.tsx";
import { urlOf } from "../ui/links.tsx";
import { useView } from "../ui/use-view.ts";

export function SearchBox(): ReactNode {
  const navigate = useNavigate();
  const view = useView();
  const sought = (useMatch("/search") && view.get("q")) ?? "";
  return (
    <search>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          const text = valuesOf(event.currentTarget)("q").trim();
          if (text === sought) void refresh();
          else if (text) void navigate(urlOf.search(text));
        }}
      >
        <svg viewBox="0 0 16 16" aria-hidden>
          <path d="M10.5 10.5 14 14M12 7A5 5 0 1 1 2 7a5 5 0 0 1 10 0Z" />
        </svg>
        <input
          key={sought}
          type="search"
          name="q"
          aria-label="Search"
          placeholder="Find a key, topic or group"
          defaultValue={sought}
          autoComplete="off"
          autoCapitalize="off"
          spellCheck={false}
          onKeyDown={(event) => event.key === "Escape" && event.currentTarget.blur()}
        />
        <kbd aria-hidden>/</kbd>
      </form>
    </search>
  );
}
