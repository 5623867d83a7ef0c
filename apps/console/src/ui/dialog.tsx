import "./dialog.css";
import { type ReactNode, createContext, use, useId, useLayoutEffect, useRef } from "react";
import { createPortal } from "react-dom";
import type { Children } from "./parts.tsx";

/** How a dialog tells the list that it was opened from to keep its rows, and so the dialog, in place. */
export const HoldRows = createContext((_held: boolean): void => {});

interface Props extends Children {
  readonly title: string;
  readonly onClose: () => void;
}

/** Open for as long as it is rendered. The browser traps the focus, and gives it back afterwards. */
export function Dialog({ title, onClose, children }: Props): ReactNode {
  const id = useId();
  const ref = useRef<HTMLDialogElement>(null);
  const hold = use(HoldRows);
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    hold(true);
    return () => {
      dialog?.close();
      hold(false);
    };
  }, [hold]);
  return createPortal(
    <dialog
      ref={ref}
      aria-labelledby={id}
      // Escape is reported at once. The close comes later, and would swallow a quick reopening.
      onCancel={({ target, currentTarget }) => target === currentTarget && onClose()}
      onClose={({ currentTarget }) => currentTarget.open || onClose()}
    >
      <h2 id={id}>{title}</h2>
      {children}
    </dialog>,
    document.body,
  );
}
