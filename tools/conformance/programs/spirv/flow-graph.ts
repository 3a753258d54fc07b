/** A function's blocks, and the phis that put its variables in SSA form. */
import { type Variable, demand } from "../program.ts";
import type { Declarations } from "./declarations.ts";

export class Node {
  /** Each is a list of words. */
  readonly lines: string[][] = [];
  readonly phis: string[][] = [];
  readonly decorations: string[] = [];
  readonly successors = new Set<Node>();
  readonly predecessors: Node[] = [];
  /** The blocks that its merge instruction names. */
  readonly merges: Node[] = [];
  /** What each variable holds after the lines so far. */
  readonly values = new Map<Variable, string>();
  readonly label: string;

  constructor(label: string) {
    this.label = label;
  }
}

/** Only the blocks that can be reached, each after its dominators. */
function reversePostorder(node: Node, seen = new Set<Node>(), order: Node[] = []): Node[] {
  seen.add(node);
  for (const successor of [...node.successors].reverse()) {
    successor.predecessors.push(node);
    if (!seen.has(successor)) reversePostorder(successor, seen, order);
  }
  order.unshift(node);
  return order;
}

export class FlowGraph {
  /** The values that variables have as a block starts. */
  readonly #incoming: { readonly id: string; readonly node: Node; readonly variable: Variable; inputs?: string[] }[] =
    [];
  readonly #aliases = new Map<string, string>();

  valueAfter(node: Node, variable: Variable): string {
    if (!node.values.has(variable)) {
      const id = `${node.label}_v${variable.id}`;
      node.values.set(variable, id);
      this.#incoming.push({ id, node, variable });
    }
    return node.values.get(variable)!;
  }

  #resolve(word: string): string {
    let id = word;
    while (this.#aliases.has(id)) id = this.#aliases.get(id)!;
    return id;
  }

  #placePhis(declarations: Declarations): void {
    for (const entry of this.#incoming)
      entry.inputs = entry.node.predecessors.map((predecessor) => this.valueAfter(predecessor, entry.variable));
    for (let settled = -1; settled < this.#aliases.size;) {
      settled = this.#aliases.size;
      for (const { id, variable, inputs } of this.#incoming) {
        if (this.#aliases.has(id)) continue;
        const [only, ...others] = new Set(inputs!.map((input) => this.#resolve(input)).filter((input) => input !== id));
        if (others.length === 0) this.#aliases.set(id, only ?? declarations.constant(variable.type, undefined));
      }
    }
    for (const { id, node, variable, inputs } of this.#incoming) {
      if (this.#aliases.has(id)) continue;
      const pairs = inputs!.flatMap((input, index) => [input, node.predecessors[index]!.label]);
      node.phis.push([id, "= OpPhi", declarations.type(variable.type), ...pairs]);
    }
  }

  /** `variables` are the function's `OpVariable`s. */
  linesFrom(entry: Node, variables: Iterable<string>, declarations: Declarations): string[] {
    const order = reversePostorder(entry);
    demand(
      order.every(({ merges }) => merges.every((merge) => merge.predecessors.length > 0)),
      "a merge block is reached",
    );
    this.#placePhis(declarations);
    for (const { decorations } of order) declarations.decorations.push(...decorations);
    return order.flatMap((node) => [
      `${node.label} = OpLabel`,
      ...(node === entry ? variables : []),
      ...[...node.phis, ...node.lines].map((words) => words.map((word) => this.#resolve(word)).join(" ")),
    ]);
  }
}
