// The buttons that change the broker.

import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { noticeLapse, refresh } from "../api/cache.ts";
import { ApiError } from "../api/client.ts";
import { type Need, useBarrier } from "../api/session.ts";
import { Dialog } from "./dialog.tsx";
import { Input, type Values, valuesOf } from "./fields.tsx";
import { Button, type ButtonProps, type Children, Notice } from "./parts.tsx";
import { visible } from "./text.tsx";
import { announce } from "./toasts.tsx";

interface Trigger extends Pick<ButtonProps, "kind" | "label" | "unavailable"> {
  readonly name: string;
  /** Default `administer`. */
  readonly needs?: Need;
}

interface Change<Input> {
  readonly start: (input: Input) => void;
  readonly busy: boolean;
  readonly error: Error | null;
}

/** `run` resolves to a sentence that says what was done. */
export function useChange<Input>(
  run: (input: Input) => Promise<string>,
  { onDone, onError }: { onDone?: () => void; onError?: (error: Error) => void } = {},
): Change<Input> {
  const { mutate, isPending, error } = useMutation({
    mutationFn: run,
    onSuccess(outcome) {
      announce(outcome);
      onDone?.();
      void refresh();
    },
    onError(failure) {
      if (failure instanceof ApiError) noticeLapse(failure);
      onError?.(failure);
    },
  });
  return { start: mutate, busy: isPending, error };
}

/** Acts at once: for what harms nothing, or is undone as easily. */
export function QuickAction(props: Trigger & { readonly run: () => Promise<string> }): ReactNode {
  const { name, needs, run, unavailable, ...look } = props;
  const barrier = useBarrier(needs);
  const { start, busy } = useChange<void>(run, {
    onError: (error) => announce(error.message, "bad"),
  });
  return (
    <Button {...look} unavailable={barrier ?? (busy || unavailable)} onPress={() => start()}>
      {name}
    </Button>
  );
}

interface FormProps extends Children {
  readonly title: string;
  /** On the button that does it. */
  readonly verb: string;
  readonly destructive?: boolean;
  /** Must be typed first: for a loss that is large and final. */
  readonly confirmWith?: string;
  /** False while the form still waits for something, such as its preview. */
  readonly ready?: boolean;
  readonly run: (values: Values) => Promise<string>;
}

/** Asks first, in a dialog that holds `children`. */
export function Action(props: Trigger & FormProps): ReactNode {
  const { name, needs, kind, label, unavailable, ...form } = props;
  return (
    <Opens {...{ name, needs, kind, label, unavailable }}>
      {(close) => <FormDialog {...form} onClose={close} />}
    </Opens>
  );
}

interface OpensProps extends Trigger {
  readonly children: (close: () => void) => ReactNode;
}

/** For a dialog with state of its own, which should begin afresh each time. */
export function Opens({ name, needs, unavailable, children, ...look }: OpensProps): ReactNode {
  const barrier = useBarrier(needs);
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button {...look} unavailable={barrier ?? unavailable} onPress={() => setOpen(true)}>
        {name}
      </Button>
      {open && children(() => setOpen(false))}
    </>
  );
}

export function FormDialog(props: FormProps & { readonly onClose: () => void }): ReactNode {
  const { title, verb, destructive, confirmWith, ready = true, run, onClose, children } = props;
  const { start, busy, error } = useChange(run, { onDone: onClose });
  const [typed, setTyped] = useState("");
  const waiting = busy || !ready || (confirmWith !== undefined && typed !== visible(confirmWith));
  return (
    <Dialog title={visible(title)} onClose={onClose}>
      <form
        className="stack"
        data-destructive={destructive}
        onSubmit={(event) => {
          event.preventDefault();
          if (!waiting) start(valuesOf(event.currentTarget));
        }}
      >
        {children}
        {confirmWith !== undefined && (
          <Input
            label={`Type ${visible(confirmWith)} to confirm`}
            value={typed}
            onChange={(event) => setTyped(event.target.value)}
          />
        )}
        {error && <Failure error={error} />}
        <footer>
          <Button onPress={onClose}>{destructive ? "Go back" : "Cancel"}</Button>
          <Button kind="primary" unavailable={waiting}>
            {busy ? "Working…" : verb}
          </Button>
        </footer>
      </form>
    </Dialog>
  );
}

function Failure({ error }: { readonly error: Error }): ReactNode {
  const unknown = error instanceof ApiError && error.code === "NO_ANSWER";
  return (
    <Notice tone="bad" title={unknown ? "No answer" : "Refused"}>
      {visible(error.message)}
      {unknown && " It may have been done all the same: look before you try again."}
    </Notice>
  );
}
