/** Spells one function's body as SPIR-V assembly. */
import {
  type Block,
  type Expression,
  type Operation,
  type Routine,
  type Statement,
  type Variable,
  demand,
} from "../program.ts";
import { type Type, pointer } from "../types.ts";
import type { Declarations } from "./declarations.ts";
import { FlowGraph, Node } from "./flow-graph.ts";

/** What the kernel takes: a value, or the address of a buffer. */
export type Parameter = Extract<Expression, { kind: "argument" | "address" }>;

export interface ModuleParts {
  /** For a shader: the same meaning in the terms that Vulkan has. Control flow is then structured. */
  readonly respell?: (expression: Expression) => Expression;
  readonly declarations: Declarations;
  readonly routines: Set<Routine>;
  /** By id. */
  readonly kernelParameters: Map<string, Parameter>;
}

const withoutResult = new Set(["OpStore", "OpCopyMemorySized", "OpControlBarrier"]);

function capabilitiesOf({ name, type, combination }: Operation): string[] {
  if (name.startsWith("OpAtomic")) return type.bytes === 8 ? ["Int64Atomics"] : [];
  if (!name.startsWith("OpGroupNonUniform")) return name.startsWith("OpGroup") ? ["Groups"] : [];
  if (combination !== undefined) return ["GroupNonUniformArithmetic", "GroupNonUniformClustered"];
  return ["Vote", "Ballot", "Shuffle", "ShuffleRelative"].map((kind) => `GroupNonUniform${kind}`);
}

class RoutineWriter {
  readonly #module: ModuleParts;
  readonly #declarations: Declarations;
  readonly #routine: Routine;
  readonly #graph = new FlowGraph();
  readonly #variables = new Map<string, string>();
  readonly #labels = new Map<number, Node>();
  #idCount = 0;
  #node: Node;

  constructor(routine: Routine, module: ModuleParts) {
    this.#routine = routine;
    this.#module = module;
    this.#declarations = module.declarations;
    this.#node = this.#newNode();
  }

  lines(): string[] {
    const entry = this.#node;
    for (const parameter of this.#routine.parameters) this.#assign(parameter, `%p${parameter.id}`);
    this.#body(this.#routine.body);
    this.#end([this.#routine.result.kind === "void" ? "OpReturn" : "OpUnreachable"]);
    return this.#graph.linesFrom(entry, this.#variables.values(), this.#declarations);
  }

  #newId(): string {
    return `%fn${this.#routine.id}_${this.#idCount++}`;
  }

  #newNode(): Node {
    return new Node(this.#newId());
  }

  #nodeAt(label: number): Node {
    const node = this.#labels.get(label);
    demand(node !== undefined, "a jump has a target");
    return node;
  }

  #end(words: readonly (string | Node)[], next = this.#newNode()): void {
    for (const word of words) if (word instanceof Node) this.#node.successors.add(word);
    this.#node.lines.push(words.map((word) => (word instanceof Node ? word.label : word)));
    this.#node = next;
  }

  #body(statements: readonly Statement[]): void {
    for (const statement of statements) this.#statement(statement);
  }

  #statement(statement: Statement): void {
    const value = "operands" in statement && statement.operands[0] ? this.#value(statement.operands[0]) : "";
    switch (statement.kind) {
      case "do":
        return statement.result && this.#assign(statement.result, value);
      case "if":
        return this.#branch(value, [statement.taken, statement.other]);
      case "region":
        for (const { label } of statement.blocks) this.#labels.set(label, this.#newNode());
        if (this.#isStructured && statement.blocks[0]!.body[0]?.kind !== "switch") return this.#loop(statement.blocks);
        if (this.#isStructured) return this.#switch(statement.blocks);
        return this.#blocks(statement.blocks);

      case "goto":
        return this.#end(["OpBranch", this.#nodeAt(statement.label)]);
      case "switch":
        demand(!this.#isStructured, "a switch heads its region");
        return this.#dispatch(value, statement.label, statement.cases);
      case "return":
        return this.#end(value === "" ? ["OpReturn"] : ["OpReturnValue", value]);
    }
  }

  get #isStructured(): boolean {
    return this.#module.respell !== undefined;
  }

  #blocks(blocks: readonly Block[]): void {
    for (const { label, body } of blocks) {
      this.#end(["OpBranch", this.#nodeAt(label)], this.#nodeAt(label));
      this.#body(body);
    }
  }

  #dispatch(selector: string, otherwise: number, cases: readonly { value: bigint; label: number }[]): void {
    const pairs = cases.flatMap(({ value, label }) => [`${value}`, this.#nodeAt(label)]);
    this.#end(["OpSwitch", selector, this.#nodeAt(otherwise), ...pairs]);
  }

  #merge(opcode: string, ...targets: Node[]): void {
    this.#node.merges.push(...targets);
    this.#node.lines.push([opcode, ...targets.map(({ label }) => label), "None"]);
  }

  /** A case that falls into the next must be listed just before it. */
  #switch([head, ...rest]: readonly Block[]): void {
    const [statement] = head!.body;
    demand(statement?.kind === "switch" && rest.length > 0, "a switch has a merge block");
    const selector = this.#value(statement.operands[0]);
    this.#merge("OpSelectionMerge", this.#nodeAt(rest.at(-1)!.label));
    this.#dispatch(
      selector,
      statement.label,
      statement.cases.toSorted((a, b) => a.label - b.label),
    );
    this.#blocks(rest);
  }

  #loop([top, latch, end]: readonly Block[]): void {
    const last = latch?.body.at(-1);
    const repeats = last?.kind === "goto" || (last?.kind === "if" && last.taken.length > 0);
    demand(top !== undefined && latch !== undefined && end !== undefined && repeats, "a loop has its three blocks");
    const [header, exit, body] = [this.#nodeAt(top.label), this.#nodeAt(end.label), this.#newNode()];
    this.#end(["OpBranch", header], header);
    this.#merge("OpLoopMerge", exit, this.#nodeAt(latch.label));
    this.#end(["OpBranch", body], body);
    this.#body(top.body);
    this.#blocks([{ label: latch.label, body: latch.body.slice(0, -1) }]);
    this.#end(
      last.kind === "if" ? ["OpBranchConditional", this.#value(last.operands[0]), header, exit] : ["OpBranch", header],
    );
    this.#blocks([end]);
  }

  /** An arm that is empty or only jumps gets no block, so that edges are critical as an optimizer leaves them. */
  #branch(condition: string, arms: readonly (readonly Statement[])[]): void {
    const join = this.#newNode();
    const direct = arms.map(([first]) =>
      !first ? join : first.kind === "goto" && !this.#isStructured ? this.#nodeAt(first.label) : undefined,
    );
    const targets = direct.map((target) => target ?? this.#newNode());
    if (this.#isStructured) this.#merge("OpSelectionMerge", join);
    this.#end(["OpBranchConditional", condition, ...targets]);
    arms.forEach((arm, index) => {
      if (direct[index] !== undefined) return;
      this.#node = targets[index]!;
      this.#body(arm);
      this.#end(["OpBranch", join]);
    });
    this.#node = join;
  }

  #local(id: string, definition: string): string {
    this.#variables.set(id, `${id} = ${definition}`);
    return id;
  }

  #homeOf({ id, type }: Variable): string {
    return this.#local(`%v${id}`, `OpVariable ${this.#declarations.type(pointer("Function", type))} Function`);
  }

  #assign(variable: Variable, value: string): void {
    if (variable.isStored) this.#node.lines.push(["OpStore", this.#homeOf(variable), value]);
    else this.#node.values.set(variable, value);
  }

  #define(opcode: string, type: Type, words: readonly string[]): string {
    const id = this.#newId();
    this.#node.lines.push([id, "=", opcode, this.#declarations.type(type), ...words]);
    return id;
  }

  #kernelParameter(id: string, parameter: Parameter): string {
    this.#module.kernelParameters.set(id, parameter);
    return id;
  }

  #value(original: Expression): string {
    const expression = this.#module.respell?.(original) ?? original;
    const { type } = expression;
    switch (expression.kind) {
      case "constant":
        return this.#declarations.constant(type, expression.value);
      case "argument":
        return this.#kernelParameter(`%argument${expression.id}`, expression);
      case "builtIn": {
        const { name } = expression;
        return this.#define("OpLoad", type, [
          this.#declarations.global(name, { space: "Input", type }, `BuiltIn ${name}`),
        ]);
      }
      case "variable":
        if (expression.variable.isStored) return this.#define("OpLoad", type, [this.#homeOf(expression.variable)]);
        return this.#graph.valueAfter(this.#node, expression.variable);
      case "address": {
        const { storage } = expression;
        if (storage.isBuffer) return this.#kernelParameter(`%buffer${storage.id}`, expression);
        if (storage.space === "Function")
          return this.#local(`%m${storage.id}`, this.#declarations.variableText(storage));
        return this.#declarations.global(
          `m${storage.id}`,
          storage,
          this.#isStructured ? undefined : `Alignment ${storage.type.alignment}`,
        );
      }
      case "call": {
        this.#module.routines.add(expression.callee);
        const operands = expression.operands.map((operand) => this.#value(operand));
        return this.#define("OpFunctionCall", type, [`%fn${expression.callee.id}`, ...operands]);
      }
      case "operation":
        return this.#operation(expression);
    }
  }

  #operation(operation: Operation): string {
    const { name, type, operands, literals = [], decorations = [], combination } = operation;
    const words = [...operands.map((operand) => this.#value(operand)), ...literals.map(String)];
    if (combination !== undefined) words.splice(1, 0, combination);
    for (const capability of capabilitiesOf(operation)) this.#declarations.capabilities.add(capability);
    if (withoutResult.has(name)) {
      this.#node.lines.push([name, ...words]);
      return "";
    }
    const id = name.startsWith("Op")
      ? this.#define(name, type, words)
      : this.#define("OpExtInst", type, ["%std", name, ...words]);
    for (const decoration of decorations) this.#node.decorations.push(`OpDecorate ${id} ${decoration}`);
    return id;
  }
}

export const bodyLinesOf = (routine: Routine, module: ModuleParts): string[] =>
  new RoutineWriter(routine, module).lines();
