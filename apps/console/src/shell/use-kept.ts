import { useState } from "react";

/** A preference that this browser keeps. */
export function useKept(key: string, otherwise: string): [string, (value: string) => void] {
  const [value, setValue] = useState(() => withStorage((kept) => kept.getItem(key)) ?? otherwise);
  const keep = (next: string): void => {
    setValue(next);
    withStorage((kept) => kept.setItem(key, next));
  };
  return [value, keep];
}

/** A browser that blocks site data throws; the choice then lasts until the page is closed. */
function withStorage<Result>(action: (storage: Storage) => Result): Result | undefined {
  try {
    return action(localStorage);
  } catch {
    return undefined;
  }
}
