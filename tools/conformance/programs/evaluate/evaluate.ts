/**
 * Runs a program, for the values that its machine code must give. It uses nothing of the compiler.
 *
 * The work-items of a group go in step, each statement for all that have reached it. Whatever would leave the result open
 * throws `Undefined`.
 */
import {
  type Block,
  type Expression,
  type Operation,
  type Program,
  type Routine,
  type Statement,
  type Storage,
  type Variable,
  demand,
  groupSizeOf,
  scopes,
} from "../program.ts";
import { acrossMembers } from "./groups.ts";
import { Memory, type Value, known } from "./memory.ts";
import { stepOf } from "./operations.ts";

/** Work-items, by their rising linear ids in the group. */
type Items = readonly number[];
/** By work-item. */
type Values = Value[];

interface Frame {
  readonly variables: Map<Variable, Values>;
  readonly memories: Map<Storage, Memory[]>;
  /** By the label of a block. */
  readonly waiting: Map<number, Items>;
  readonly returned: Values;
}

/** Far more than a generated program runs; a reduced one may never end. */
const mostBlocks = 5000;

const merged = (some: Items, others: Items): Items => [...some, ...others].sort((a, b) => a - b);

function kept<Key, Kept>(map: Map<Key, Kept>, key: Key, make: () => Kept): Kept {
  if (!map.has(key)) map.set(key, make());
  return map.get(key)!;
}

function forEach(items: Items, valueOf: (item: number) => Value, values: Values = []): Values {
  for (const item of items) values[item] = valueOf(item);
  return values;
}

class Group {
  readonly #program: Program;
  readonly #group: number;
  readonly #size: number;
  readonly #global: Map<Storage, Memory>;
  readonly #local = new Map<Storage, Memory>();
  #blocksRun = 0;

  constructor(program: Program, group: number, global: Map<Storage, Memory>) {
    this.#program = program;
    this.#group = group;
    this.#size = groupSizeOf(program);
    this.#global = global;
  }

  call({ parameters, body, result }: Routine, operands: readonly Values[], items: Items): Values {
    const variables = new Map(parameters.map((parameter, index) => [parameter, [...operands[index]!]]));
    const frame: Frame = { variables, memories: new Map(), waiting: new Map(), returned: [] };
    demand(this.#run(body, items, frame).length === 0 || result.kind === "void", "a function returns its value");
    return frame.returned;
  }

  /** Gives the work-items that reach the end. */
  #run(body: readonly Statement[], entering: Items, frame: Frame): Items {
    let items = entering;
    for (const statement of body) if (items.length > 0) items = this.#execute(statement, items, frame);
    return items;
  }

  #execute(statement: Statement, items: Items, frame: Frame): Items {
    if (statement.kind === "region") return this.#region(statement.blocks, items, frame);
    if (statement.kind === "goto") return this.#send(items, statement.label, frame);
    const values = statement.operands[0] ? this.#evaluate(statement.operands[0], items, frame) : [];
    switch (statement.kind) {
      case "do": {
        const target = statement.result && kept(frame.variables, statement.result, () => []);
        forEach(items, (item) => values[item], target);
        return items;
      }
      case "if": {
        const taking = items.filter((item) => known(values[item]));
        const others = items.filter((item) => !values[item]);
        return merged(this.#run(statement.taken, taking, frame), this.#run(statement.other, others, frame));
      }
      case "switch":
        for (const item of items) {
          const selector = known(values[item]);
          this.#send([item], (statement.cases.find(({ value }) => value === selector) ?? statement).label, frame);
        }
        return [];
      case "return":
        forEach(items, (item) => values[item], frame.returned);
        return [];
    }
  }

  #send(items: Items, label: number, { waiting }: Frame): Items {
    if (items.length > 0) waiting.set(label, merged(waiting.get(label) ?? [], items));
    return [];
  }

  /** The earliest block that has work-items runs next, so they meet again as soon as they can. */
  #region(blocks: readonly Block[], entering: Items, frame: Frame): Items {
    let leaving = this.#send(entering, blocks[0]!.label, frame);
    for (let index; (index = blocks.findIndex(({ label }) => frame.waiting.has(label))) >= 0;) {
      demand(this.#blocksRun++ < mostBlocks, "a program ends");
      const { label, body } = blocks[index]!;
      const items = frame.waiting.get(label)!;
      frame.waiting.delete(label);
      const through = this.#run(body, items, frame);
      if (index + 1 < blocks.length) this.#send(through, blocks[index + 1]!.label, frame);
      else leaving = merged(leaving, through);
    }
    return leaving;
  }

  #evaluate(expression: Expression, items: Items, frame: Frame): Values {
    switch (expression.kind) {
      case "constant":
      case "argument":
        return forEach(items, () => expression.value);
      case "builtIn":
        return forEach(items, (item) => this.#builtIn(expression.name, item));
      case "variable":
        return frame.variables.get(expression.variable) ?? [];
      case "address":
        return forEach(items, (item) => ({ memory: this.#memory(expression.storage, item, frame), offset: 0 }));
      case "call":
      case "operation": {
        const operands = expression.operands.map((operand) => this.#evaluate(operand, items, frame));
        if (expression.kind === "call") return this.call(expression.callee, operands, items);
        return this.#operate(expression, operands, items);
      }
    }
  }

  #operate(operation: Operation, operands: readonly Values[], items: Items): Values {
    if (operation.name === "OpControlBarrier") {
      demand(items.length === this.#size, "the whole group reaches a barrier");
      for (const memory of this.#local.values()) memory.passBarrier();
      return [];
    }
    const operandsOf = (item: number): Value[] => operands.map((values) => values[item]);
    if (operation.name.startsWith("OpGroup")) return this.#across(operation, operandsOf, items);
    const step = stepOf(operation);
    return forEach(items, (item) => step(operandsOf(item), operation, this.#group * this.#size + item));
  }

  #across(operation: Operation, operandsOf: (item: number) => Value[], items: Items): Values {
    const width = Number(operandsOf(items[0]!)[0]) === scopes.subgroup ? this.#program.subgroupSize! : this.#size;
    const values: Values = [];
    for (let first = 0; first < this.#size; first += width) {
      const present = items.filter((item) => item >= first && item < first + width);
      const isWhole = present.length === 0 || present.length === Math.min(width, this.#size - first);
      demand(isWhole || operation.name.includes("NonUniform"), "all reach a group instruction");
      const members = present.map((item) => ({ lane: item - first, operands: operandsOf(item).slice(1) }));
      acrossMembers(operation, members).forEach((value, index) => (values[present[index]!] = value));
    }
    return values;
  }

  #memory(storage: Storage, item: number, frame: Frame): Memory {
    if (storage.space === "Function") return (kept(frame.memories, storage, () => [])[item] ??= new Memory(storage));
    return kept(storage.space === "Workgroup" ? this.#local : this.#global, storage, () => new Memory(storage));
  }

  #builtIn(name: string, item: number): Value {
    const { local, groups, subgroupSize: width = 1 } = this.#program;
    const [x, y, z] = [item % local[0], Math.floor(item / local[0]) % local[1], Math.floor(item / local[0] / local[1])];
    const globalX = this.#group * local[0] + x;
    const value = {
      LocalInvocationId: [x, y, z],
      GlobalInvocationId: [globalX, y, z],
      WorkgroupId: [this.#group, 0, 0],
      WorkgroupSize: local,
      NumWorkgroups: [groups, 1, 1],
      LocalInvocationIndex: item,
      GlobalLinearId: globalX + groups * local[0] * (y + local[1] * z),
      SubgroupLocalInvocationId: item % width,
      SubgroupId: Math.floor(item / width),
      SubgroupSize: Math.min(width, this.#size - item + (item % width)),
    }[name]!;
    return typeof value === "number" ? BigInt(value) : value.map(BigInt);
  }
}

/** The global memory that the program has touched, as it leaves it. */
export function evaluate(program: Program): ReadonlyMap<Storage, Memory> {
  const global = new Map<Storage, Memory>();
  const items = Array.from({ length: groupSizeOf(program) }, (_, item) => item);
  for (let group = 0; group < program.groups; group++)
    new Group(program, group, global).call(program.kernel, [], items);
  return global;
}
