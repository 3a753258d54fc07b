import {
  AddressingModel,
  type BuiltIn,
  Decoration,
  ExecutionModel,
  LinkageType,
  OperandKind,
  SpvOp,
  Trait,
  enumerantName,
  opcodeTable,
} from "@spv2gen/headers";
import { Type, isInteger, isVector } from "@spv2gen/ir";
import type { Module as SpirvModule } from "@spv2gen/reader";
import { type DiagnosticCode, type SourceLine, checkLimit, limits, refuse } from "@spv2gen/stage";
import { ConstantEvaluator } from "./constants/evaluator.ts";
import { type Specialized, specialize } from "./constants/specialization.ts";
import { Dialect } from "./extensions/dialect.ts";
import { findBuiltIns } from "./instructions/built-ins.ts";
import type { Linker } from "./linker.ts";
import { isOddInteger } from "./numbers/types.ts";
import { type Handler, slotsFor } from "./translator.ts";
import { TypeTable } from "./type-table.ts";
import type { SpirvType } from "./types.ts";
import { stageOf } from "./shaders/entry.ts";

export interface LinkageName {
  readonly name: string;
  readonly type: LinkageType;
}

/** LLVM's SPIR-V back end passes alignments through a signed byte. */
const signExtended128 = 0xffffff80;
const largestAlignment = 1 << 30;

/** One SPIR-V module of the program, and what all its functions share. */
export class Unit {
  readonly linker: Linker;
  readonly spirv: SpirvModule;
  readonly dialect: Dialect;
  readonly types: TypeTable;
  readonly isShader: boolean;
  /** By a pointer's id: what it points to, where that `isVariant`. */
  readonly pointees: Map<number, SpirvType> = new Map();
  /** What `size_t` is. */
  readonly sizeType: Type;
  /** Instructions before this one are outside functions. */
  readonly globalsEnd: number;
  /** Every `OpString`. */
  readonly strings: number[] = [];
  /** By id: the values that the options give to specialization constants. */
  readonly specialized: Map<number, Specialized> = new Map();
  /** By id: an index into the output's functions or globals. */
  readonly outputIndexes: Map<number, number> = new Map();
  /** By a function's id: how it is called. */
  readonly callers: Map<number, Handler> = new Map();
  /** By id: the variables that are built-in. */
  readonly builtIns: ReadonlyMap<number, BuiltIn>;
  /** The table of values that the translators of the module's functions use in turn. */
  readonly slots: Int32Array;
  /** The source position of the instruction being translated. */
  source: SourceLine | undefined = undefined;
  /** What diagnostics call the module; empty when it is the only one. */
  readonly #title: string;
  #evaluator: ConstantEvaluator | undefined;
  #leaves = 0;
  readonly #shared = new Map<unknown, unknown>();

  constructor(linker: Linker, spirv: SpirvModule, title: string) {
    this.linker = linker;
    this.spirv = spirv;
    this.#title = title;
    this.isShader = spirv.entryPoints.some(({ model }) => model !== ExecutionModel.Kernel);
    this.#checkModel();
    this.sizeType = spirv.addressingModel === AddressingModel.Physical32 ? Type.I32 : Type.I64;
    this.globalsEnd = spirv.functions.values().next().value?.start ?? spirv.words.length;
    this.#checkBetweenFunctions();
    this.slots = slotsFor(spirv);
    this.types = new TypeTable(this);
    this.builtIns = findBuiltIns(this);
    this.dialect = new Dialect(this);
    const { traits } = opcodeTable();
    for (let at = spirv.firstInstruction; at < this.globalsEnd; at = spirv.next(at)) {
      const opcode = spirv.opcode(at);
      if (opcode === SpvOp.String) this.strings.push(at);
      else if (opcode >= SpvOp.SpecConstantTrue && opcode <= SpvOp.SpecConstant) specialize(this, at);
      else if (traits[opcode]! & Trait.DeclaresType && traits[opcode]! & Trait.HasResult) this.types.declare(at);
    }
  }

  #checkModel(): void {
    const { entryPoints, addressingModel } = this.spirv;
    if (this.isShader) for (const entry of entryPoints) stageOf(this, entry);
    const isPhysical = addressingModel === AddressingModel.Physical32 || addressingModel === AddressingModel.Physical64;
    if (isPhysical !== this.isShader) return;
    let at = this.spirv.firstInstruction;
    while (at < this.spirv.words.length && this.spirv.opcode(at) !== SpvOp.MemoryModel) at = this.spirv.next(at);
    this.refuse(
      "unsupported",
      `the ${enumerantName(OperandKind.AddressingModel, addressingModel)} addressing model is not supported in ${this.programKind}`,
      at,
    );
  }

  #checkBetweenFunctions(): void {
    const { spirv } = this;
    for (const { end } of spirv.functions.values())
      for (
        let at = spirv.next(end);
        at < spirv.words.length && spirv.opcode(at) !== SpvOp.Function;
        at = spirv.next(at)
      )
        if (spirv.resultId(at) !== 0 && ![SpvOp.ExtInst, SpvOp.ExtInstWithForwardRefsKHR].includes(spirv.opcode(at)))
          this.refuse("invalid", "types, constants and variables must come before the first function", at);
  }

  /** For messages. */
  get programKind(): string {
    return this.isShader ? "shaders" : "kernels";
  }

  get evaluator(): ConstantEvaluator {
    return (this.#evaluator ??= new ConstantEvaluator(this));
  }

  /** What `make` gives for this module. It is called once, so that extensions can share state. */
  shared<State>(make: (unit: Unit) => State): State {
    if (!this.#shared.has(make)) this.#shared.set(make, make(this));
    return this.#shared.get(make) as State;
  }

  /** A message, saying which module it is about if there are several. */
  describe(message: string): string {
    return this.#title === "" ? message : `${this.#title}: ${message}`;
  }

  refuse(code: DiagnosticCode, message: string, at: number, id?: number): never {
    const { source } = this;
    refuse(code, this.describe(message), { ...this.spirv.position(at, id), ...(source && { source }) });
  }

  /** Aggregates cost their leaves, which a few words can multiply without end. */
  countLeaves(count: number, at: number): void {
    this.#leaves += count;
    if (count <= limits.aggregateScalars.most && this.#leaves <= limits.moduleAggregateScalars.most) return;
    checkLimit("aggregateScalars", count, this.spirv.position(at));
    checkLimit("moduleAggregateScalars", this.#leaves, this.spirv.position(at));
  }

  /** The unsigned value of an id that must be an integer constant, specialized or not. */
  constantInteger(id: number, user: number): number {
    const { spirv } = this;
    const at = spirv.definitions[id]!;
    const opcode = spirv.opcode(at);
    const isConstant = opcode >= SpvOp.ConstantTrue && opcode <= SpvOp.SpecConstantOp;
    const type = isConstant ? this.types.get(spirv.typeOf(id), at) : undefined;
    if (type === undefined || type.shape <= Type.I1 || !isInteger(type.ir) || isVector(type.ir))
      this.refuse("invalid", "the id is not an integer constant", user, id);
    if (opcode !== SpvOp.Constant || isOddInteger(type.ir)) return this.evaluator.integer(id);
    return spirv.words[at + 3]! + (type.ir === Type.I64 ? spirv.words[at + 4]! * 2 ** 32 : 0);
  }

  checkAlignment(stated: number, user: number): number {
    const alignment = stated === signExtended128 ? 128 : stated;
    if (alignment > largestAlignment || (alignment & (alignment - 1)) !== 0)
      this.refuse("invalid", `the alignment ${alignment} is not a power of two up to ${largestAlignment}`, user);
    return Math.max(alignment, 1);
  }

  /** What an id's decorations ask for; 1 without any. */
  alignmentOf(id: number): number {
    for (const { decoration, parameters, instruction } of this.spirv.decorations(id)) {
      const parameter = this.spirv.words[parameters]!;
      if (decoration === Decoration.Alignment) return this.checkAlignment(parameter, instruction);
      if (decoration === Decoration.AlignmentId)
        return this.checkAlignment(this.constantInteger(parameter, instruction), instruction);
    }
    return 1;
  }

  linkageOf(id: number): LinkageName | undefined {
    const { spirv } = this;
    const name = spirv.findDecoration(id, Decoration.LinkageAttributes);
    return name === 0 ? undefined : { name: spirv.string(name), type: spirv.words[spirv.afterString(name)]! };
  }
}
