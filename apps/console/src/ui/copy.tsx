import type { ReactNode } from "react";
import { Button } from "./parts.tsx";
import { announce } from "./toasts.tsx";

export function CopyButton({ text }: { readonly text: string }): ReactNode {
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(text);
      announce("Copied.");
    } catch {
      announce("The browser refuses to copy here. Select the text instead.", "bad");
    }
  };
  return <Button onPress={() => void copy()}>Copy</Button>;
}
