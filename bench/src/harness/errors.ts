export type BenchErrorCode =
  /** A program that a row needs is not installed. */
  | "BENCH_PROGRAM_MISSING"
  /** A process that the harness started failed, or did not answer in time. */
  | "BENCH_PROCESS_FAILED"
  /** A system refused a request, or gave back something other than what it was given. */
  | "BENCH_WRONG_DATA"
  | "BENCH_INVALID_ARGUMENT";

/** A failure that ends a row. The message is one line that names the cause and the cure. */
export class BenchError extends Error {
  override readonly name = "BenchError";
  readonly code: BenchErrorCode;
  /** The end of what the failed process printed, if there was one. */
  readonly output: string;

  constructor(code: BenchErrorCode, message: string, output = "") {
    super(message);
    this.code = code;
    this.output = output;
  }
}

/** A system gave back something other than what it was given, so its round has no figure. */
export function wrongData(what: string): BenchError {
  return new BenchError("BENCH_WRONG_DATA", `Wrong data: ${what}. The run has no figure.`);
}
