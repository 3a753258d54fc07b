import type { Status } from "./failure.ts";

export { performShare, performTask } from "./compile/task.ts";
export { main } from "./main.ts";

/** Runs a command line of `spv2gen-ocloc`, and returns its exit status. */
export const ocloc = async (args: readonly string[]): Promise<Status> =>
  (await import("./ocloc/ocloc-command.ts")).oclocCommand(args);
