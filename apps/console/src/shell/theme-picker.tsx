import { type ReactNode, useLayoutEffect } from "react";
import { Switch } from "../ui/fields.tsx";
import { useKept } from "./use-kept.ts";

const THEMES = { auto: "Auto", light: "Light", dark: "Dark" };

export function ThemePicker(): ReactNode {
  const [theme, setTheme] = useKept("varve.theme", "auto");
  useLayoutEffect(() => {
    document.documentElement.dataset["theme"] = theme;
  }, [theme]);
  return <Switch label="Theme" options={THEMES} value={theme} onChange={setTheme} />;
}
