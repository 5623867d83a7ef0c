import { type ReactNode, useLayoutEffect, useState } from "react";

const THEMES = { auto: "Auto", light: "Light", dark: "Dark" };
const KEY = "varve.theme";

export function ThemePicker(): ReactNode {
  const [theme, setTheme] = useState(
    () => withStorage((storage) => storage.getItem(KEY)) ?? "auto",
  );
  useLayoutEffect(() => {
    document.documentElement.dataset["theme"] = theme;
    withStorage((storage) => storage.setItem(KEY, theme));
  }, [theme]);

  return (
    <fieldset className="themes">
      <legend className="unseen">Theme</legend>
      {Object.entries(THEMES).map(([value, label]) => (
        <label key={value}>
          <input
            type="radio"
            name="theme"
            checked={theme === value}
            onChange={() => setTheme(value)}
          />
          {label}
        </label>
      ))}
    </fieldset>
  );
}

/** A browser that blocks site data throws; the choice then lasts until the page is closed. */
function withStorage<Result>(action: (storage: Storage) => Result): Result | undefined {
  try {
    return action(localStorage);
  } catch {
    return undefined;
  }
}
