const STOP_SIGNALS = ["SIGTERM", "SIGINT"] as const;
/** npm passes on the Ctrl-C that the terminal has already delivered; that echo is no insistence. */
const ECHO_MS = 1000;

/** Aborts at the first signal, with its name. A later one ends the process at once. */
export function stopSignal(): AbortSignal {
  const stopping = new AbortController();
  const stop = (name: NodeJS.Signals): void => {
    stopping.abort(name);
    setTimeout(() => STOP_SIGNALS.forEach((each) => process.off(each, stop)), ECHO_MS).unref();
  };
  for (const name of STOP_SIGNALS) process.on(name, stop);
  return stopping.signal;
}
