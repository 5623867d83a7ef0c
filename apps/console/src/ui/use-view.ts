import { useLocation, useSearchParams } from "react-router";

export interface View {
  /** Undefined if the parameter is missing or empty. */
  readonly get: (name: string) => string | undefined;
  /** The parameter if it is one of `choices`, and otherwise the first of them. */
  readonly oneOf: <Choice extends string>(
    name: string,
    choices: readonly [Choice, ...Choice[]],
  ) => Choice;
  /** Changes what is listed, and so returns to the first page. */
  readonly set: (changes: Readonly<Record<string, string | undefined>>) => void;
  /** Changes one parameter, and nothing else. */
  readonly toggle: (name: string, value: string) => void;
}

/** What a page shows is kept in its URL's query, so that every view can be linked to. */
export function useView(): View {
  const [params, setParams] = useSearchParams();
  const get: View["get"] = (name) => params.get(name) || undefined;
  const change = (changes: Readonly<Record<string, string | undefined>>, state?: unknown): void => {
    const next = new URLSearchParams(location.search);
    for (const [name, value] of Object.entries(changes)) {
      if (value) next.set(name, value);
      else next.delete(name);
    }
    setParams(next, { replace: true, state });
  };
  const state: unknown = useLocation().state;
  return {
    get,
    oneOf: (name, choices) => choices.find((choice) => choice === get(name)) ?? choices[0],
    set: (changes) => change({ cursor: undefined, open: undefined, ...changes }),
    toggle: (name, value) => change({ [name]: get(name) === value ? undefined : value }, state),
  };
}
