import { dirname, join, parse } from "node:path";
import { FileError, UsageError } from "../failure.ts";
import { identityOf, isFolder, modulesIn, standardStream } from "../files.ts";

export interface Destination {
  readonly output?: string;
  readonly outDir?: string;
  readonly stats?: string;
  readonly report?: string;
  /** All the inputs make one output, which is named for the first. */
  readonly link?: boolean;
}

export interface OutputKind {
  readonly extension: string;
  readonly isText: boolean;
}

export interface Plan {
  readonly files: { readonly inputs: readonly string[]; readonly output: string; readonly makesFolder: boolean }[];
  /** One for each input that is left out. */
  readonly clashes: FileError[];
}

/**
 * Gives each input its output, such that no output replaces an input or another output. Without a destination, text
 * goes to standard output and anything else to the current folder. A file that is named twice is compiled once. A
 * folder stands for its modules, whose outputs keep its layout.
 */
export function planOutputs(
  inputs: readonly string[],
  { output, outDir, stats, report, link }: Destination,
  kind: OutputKind,
): Plan {
  const plan: Plan = { files: [], clashes: [] };
  /** For each input, where it lies within the folder that was named. */
  const places = new Map<string, string>();
  for (const input of inputs) {
    if (!isFolder(input)) places.set(input, ".");
    else {
      const found = modulesIn(input);
      if (found.length === 0) plan.clashes.push(new FileError(`the folder ${input} has no .spv or .spvasm file`));
      for (const path of found) places.set(join(input, path), link ? "." : dirname(path));
    }
  }
  const byIdentity = new Map([...places.keys()].map((input) => [identityOf(input), input]));
  const distinct = [...byIdentity.values()];
  const groups = link && distinct.length > 0 ? [distinct] : distinct.map((input) => [input]);
  if (output !== undefined && groups.length > 1)
    throw new UsageError("-o takes one input; use --out-dir or --link for several");
  if (report !== undefined && groups.length > 1) throw new UsageError("--report takes one input, or --link");
  const owners = new Map([...byIdentity].map(([identity, input]) => [identity, `the input ${input}`]));

  /** Returns the path's owner, if it already has one. */
  function claim(path: string, owner: string): string | undefined {
    if (path === standardStream) return undefined;
    const identity = identityOf(path);
    const previous = owners.get(identity);
    if (previous === undefined) owners.set(identity, owner);
    return previous;
  }

  if (stats !== undefined && claim(stats, "the --stats file"))
    throw new UsageError(`--stats ${stats} is also an input`);
  const reportRival = report === undefined ? undefined : claim(report, "the --report file");
  if (reportRival) throw new UsageError(`--report ${report} would replace ${reportRival}`);
  for (const group of groups) {
    const input = group[0]!;
    const toStream = outDir === undefined && (kind.isText || input === standardStream);
    if (toStream && output === undefined && !kind.isText && process.stdout.isTTY)
      throw new UsageError("the output is not text, and standard output is a terminal; give -o FILE");
    const place = places.get(input)!;
    const path = output ?? (toStream ? standardStream : join(outDir ?? "", place, parse(input).name + kind.extension));
    const rival = claim(path, `the output of ${input}`);
    if (rival === undefined)
      plan.files.push({ inputs: group, output: path, makesFolder: place !== "." && output === undefined && !toStream });
    else plan.clashes.push(new FileError(`${input} is left out: its output ${path} would replace ${rival}`));
  }
  return plan;
}
