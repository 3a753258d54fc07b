import { ExecutionMode, LinkageType, SpvOp, StorageClass } from "@spv2gen/headers";
import { AddressSpace, Func, type Global, type Linkage, Module, Type } from "@spv2gen/ir";
import type { EntryPoint, Module as SpirvModule } from "@spv2gen/reader";
import { type Position, checkLimit, limits, refuse } from "@spv2gen/stage";
import { translateGlobal } from "./constants/globals.ts";
import { checkDeclared } from "./extensions/undeclared.ts";
import { translateFunction, translateKernel } from "./functions.ts";
import { rewriteOddNumbers } from "./numbers/rewrite.ts";
import { flushDenormalsByDefault } from "./extensions/floats/controls.ts";
import { flagsOfFreedoms } from "./fast-math.ts";
import type { TranslateOptions } from "./options.ts";
import { guardNarrowAddresses } from "./narrow-addresses.ts";
import { SourceLines } from "./source-lines.ts";
import { Unit } from "./unit.ts";
import { stageOf } from "./shaders/entry.ts";
import type { Target } from "./extensions/target.ts";

/** A function or a variable, where it is defined. */
export interface Definition {
  readonly unit: Unit;
  readonly id: number;
}

interface Job extends Definition {
  readonly index: number;
  readonly name: string;
  readonly linkage: Linkage;
  /** A global that needs no translation. */
  readonly made?: Global;
}

/** A large module may have a large translation, and a small one must not. */
const freeValuesPerWord = 4;

/** Makes one IR module of all that the entry points of some SPIR-V modules reach, or their exports if they have none. */
export class Linker {
  readonly options: Omit<TranslateOptions, "target">;
  /** Set once an extension has asked for `target`: the translation then holds for that device alone. */
  askedTarget: Target | undefined = undefined;
  readonly #source: Pick<TranslateOptions, "target">;
  readonly fastMathFlags: number;
  readonly output: Module = new Module();
  readonly sourceLines: SourceLines = new SourceLines(this.output);
  readonly usedSpecIds: Set<number> = new Set();
  /** Whether a function may hold bfloat16 or an integer of an odd width. */
  hasOddNumbers = false;
  /** What the kernels now being translated require, in a program whose code `variesWithSubgroupSize`. */
  subgroupSize: number | undefined = undefined;
  readonly #modules: readonly SpirvModule[];
  readonly #units: Unit[] = [];
  readonly #functionJobs: Job[] = [];
  readonly #globalJobs: Job[] = [];
  /** Every name in the output, with the last suffix that told a namesake from it. */
  readonly #names = new Map<string, number>();
  readonly #helpers = new Map<string, number>();
  readonly #shared = new Map<unknown, unknown>();
  #exports: Map<string, Definition> | undefined;
  #initializerBytes = 0;
  #values = 0;
  readonly #freeValues: number;

  constructor(modules: readonly SpirvModule[], options: TranslateOptions) {
    this.options = this.#source = options;
    this.fastMathFlags = flagsOfFreedoms(options.fastMath);
    this.#modules = modules;
    this.#freeValues = modules.reduce((sum, { words }) => sum + freeValuesPerWord * words.length, 0);
    for (const spirv of modules)
      this.#units.push(this.#unitOf(spirv, modules.length > 1 ? `module ${this.#units.length + 1}` : ""));
    const stranger = this.#units.find(({ sizeType }) => sizeType !== this.#units[0]!.sizeType);
    if (stranger !== undefined) refuse("invalid", stranger.describe("its addressing model is not that of module 1"));
    for (const specId of Object.keys(options.specialization ?? {}))
      if (!this.usedSpecIds.has(Number(specId)))
        refuse("invalid", `no specialization constant has the SpecId ${specId}`);
  }

  get target(): Target | undefined {
    return (this.askedTarget = this.#source.target);
  }

  get moduleCount(): number {
    return this.#modules.length;
  }

  #unitOf(spirv: SpirvModule, title: string): Unit {
    const unit = new Unit(this, spirv, title);
    const replacement = unit.dialect.find((hooks) => hooks.replacement);
    if (replacement !== undefined) return this.#unitOf(replacement(), title);
    checkDeclared(unit);
    return unit;
  }

  link(): Module {
    if (this.#units.length > 1) this.#exportTable();
    if (this.#units.some(({ spirv }) => spirv.entryPoints.length > 0)) this.#translateKernels();
    else this.#translateExports();
    // An initializer may reach more globals, which lengthens the list.
    for (const { unit, id, name, linkage, made } of this.#globalJobs)
      this.output.globals.push(
        made ??
          unit.dialect.hooks.reduce(
            (global, { onGlobal }) => onGlobal?.(global, id) ?? global,
            translateGlobal(unit, id, name, linkage),
          ),
      );
    this.#checkInitializerTargets();
    const finishers = this.#units.flatMap(({ dialect }) => dialect.hooks.map(({ onLinked }) => onLinked));
    for (const finish of new Set(finishers)) finish?.(this);
    if (this.options.flushDenormals) flushDenormalsByDefault(this, finishers);
    if (this.#units[0]?.sizeType === Type.I32) guardNarrowAddresses(this.output);
    if (this.hasOddNumbers) rewriteOddNumbers(this);
    return this.output;
  }

  #translateKernels(): void {
    checkLimit(
      "binaryKernels",
      this.#modules.reduce((sum, { entryPoints }) => sum + entryPoints.length, 0),
    );
    const kernels = this.#units.flatMap((unit) =>
      unit.spirv.entryPoints.map((entry) => {
        if (entry.name === "") unit.refuse("invalid", "the entry point has no name", entry.instruction);
        // The stages of a pipeline often share a name.
        const name = unit.isShader ? `${stageOf(unit, entry)}.${entry.name}` : entry.name;
        if (this.#names.has(name))
          unit.refuse("invalid", `two entry points are named ${entry.name}`, entry.instruction);
        const func = new Func(this.uniqueName(name));
        this.output.functions.push(func);
        return { unit, entry, func, contracts: allowsContraction(unit.spirv, entry) };
      }),
    );
    this.#runLinkHooks();
    if (this.#units.some(({ isShader }) => isShader)) {
      // Each shader numbers its own bindings, and so has its own functions.
      for (const { unit, entry, func } of kernels) {
        if (!unit.isShader) unit.refuse("invalid", "kernels and shaders cannot be linked", entry.instruction);
        this.#forgetFunctions();
        translateKernel(unit, entry, func, true);
        this.#translateCallees(true);
      }
      return;
    }
    const varies = this.#units.some(({ dialect }) => dialect.find((hooks) => hooks.variesWithSubgroupSize));
    const sizes = kernels.map(({ unit, entry }) => (varies ? requiredSubgroupSize(unit.spirv, entry) : undefined));
    for (const size of new Set(sizes)) {
      if (size !== sizes[0]) this.#forgetFunctions();
      this.subgroupSize = size;
      // A function that both kinds of kernel reach is translated once, by the stricter rule.
      for (const contracts of [false, true]) {
        for (const [index, kernel] of kernels.entries())
          if (kernel.contracts === contracts && sizes[index] === size)
            translateKernel(kernel.unit, kernel.entry, kernel.func, contracts);
        this.#translateCallees(contracts);
      }
    }
  }

  /** The next kernels get copies of their own. */
  #forgetFunctions(): void {
    for (const { spirv, outputIndexes, callers } of this.#units) {
      for (const id of spirv.functions.keys()) outputIndexes.delete(id);
      callers.clear();
    }
  }

  /** What each kernel of the program requires. A library counts as one kernel that requires nothing. */
  subgroupSizes(): (number | undefined)[] {
    const sizes = this.#modules.flatMap((spirv) =>
      spirv.entryPoints.map((entry) => requiredSubgroupSize(spirv, entry)),
    );
    return sizes.length > 0 ? [...new Set(sizes)] : [undefined];
  }

  #translateExports(): void {
    for (const name of this.#exportTable().keys()) this.#names.set(name, 0);
    for (const [name, definition] of this.#exportTable())
      if (!isPrivateVariable(definition)) this.#request(definition, name, "export");
    this.#runLinkHooks();
    // The callers' kernels are unknown, and may forbid contraction.
    this.#translateCallees(false);
  }

  #runLinkHooks(): void {
    for (const { dialect } of this.#units) for (const { onLink } of dialect.hooks) onLink?.();
  }

  #translateCallees(contracts: boolean): void {
    for (const { unit, id, index } of this.#functionJobs)
      translateFunction(unit, id, this.output.functions[index]!, contracts);
    this.#functionJobs.length = 0;
  }

  #checkInitializerTargets(): void {
    const { globals } = this.output;
    for (const { unit, id, index } of this.#globalJobs)
      if (globals[index]!.pointers.some(({ target }) => globals[target]!.space === AddressSpace.Local))
        unit.refuse(
          "invalid",
          "an initializer cannot hold the address of a Workgroup variable",
          unit.spirv.definitions[id]!,
        );
  }

  #exportTable(): Map<string, Definition> {
    if (this.#exports !== undefined) return this.#exports;
    const exports = (this.#exports = new Map<string, Definition>());
    for (const unit of this.#units) {
      const { spirv } = unit;
      for (const id of [...spirv.globalVariables.map((at) => spirv.resultId(at)), ...spirv.functions.keys()]) {
        const linkage = unit.linkageOf(id);
        if (linkage === undefined || linkage.type === LinkageType.Import) continue;
        const earlier = exports.get(linkage.name);
        if (earlier !== undefined && linkage.type !== LinkageType.Export) continue;
        if (earlier?.unit.linkageOf(earlier.id)!.type === LinkageType.Export)
          unit.refuse("invalid", `${linkage.name} is exported twice`, spirv.definitions[id]!);
        exports.set(linkage.name, { unit, id });
      }
    }
    return exports;
  }

  /** The definition that an id stands for; `undefined` for an import that no module exports. */
  resolve(unit: Unit, id: number): Definition | undefined {
    const linkage = unit.linkageOf(id);
    if (linkage === undefined || linkage.type === LinkageType.Export) return { unit, id };
    const found = this.#exportTable().get(linkage.name);
    if (found !== undefined && isFunction(found) !== isFunction({ unit, id }))
      unit.refuse(
        "invalid",
        `${linkage.name} is a function in one place and a variable in another`,
        unit.spirv.definitions[id]!,
      );
    return found;
  }

  /** The index of a function or a variable in the output. The first call asks for its translation. */
  indexOf(definition: Definition): number {
    const { unit, id } = definition;
    const known = unit.outputIndexes.get(id);
    if (known !== undefined) return known;
    const exported = unit.linkageOf(id)?.name;
    const name = this.uniqueName(
      exported || unit.spirv.name(id) || `${isFunction(definition) ? "function" : "global"}.${id}`,
    );
    // The host may look a variable up by its name. Nothing outside calls a program's functions.
    return this.#request(definition, name, name === exported && !isFunction(definition) ? "export" : "internal");
  }

  #request({ unit, id }: Definition, name: string, linkage: Linkage): number {
    let index = this.#globalJobs.length;
    if (isFunction({ unit, id })) {
      const func = new Func(name);
      func.linkage = linkage;
      index = this.output.functions.push(func) - 1;
      this.#functionJobs.push({ unit, id, index, name, linkage });
    } else this.#globalJobs.push({ unit, id, index, name, linkage });
    unit.outputIndexes.set(id, index);
    return index;
  }

  globalIndex(unit: Unit, id: number): number {
    const known = unit.outputIndexes.get(id);
    if (known !== undefined) return known;
    const at = unit.spirv.definitions[id]!;
    const definition =
      this.resolve(unit, id) ??
      unit.refuse("invalid", `no module exports the variable ${unit.linkageOf(id)!.name}`, at);
    const storage = ({ unit: { spirv }, id }: Definition): number => spirv.words[spirv.definitions[id]! + 3]!;
    const pointer = unit.types.get(unit.spirv.typeOf(id), at);
    if (storage(definition) !== unit.spirv.words[pointer.at + 2])
      unit.refuse("invalid", "the variable's type and its definition differ in storage class", at);
    // A declaration may leave its size open, as `extern int table[]` does.
    if (pointeeBytes({ unit, id }) > pointeeBytes(definition))
      unit.refuse("invalid", "the variable's type and its definition differ in size", at);
    return this.indexOf(definition);
  }

  /** The index of a global that the translator makes itself, for some definition. */
  addGlobal(cause: Definition, made: Global): number {
    const index = this.#globalJobs.length;
    this.#globalJobs.push({ ...cause, index, name: made.name, linkage: made.linkage, made });
    return index;
  }

  /** What `make` gives for this program. It is called once, so that the extensions of its modules can share state. */
  shared<State>(make: (linker: Linker) => State): State {
    if (!this.#shared.has(make)) this.#shared.set(make, make(this));
    return this.#shared.get(make) as State;
  }

  /** The index of a function that the translator writes itself, once for each name. */
  helperIndex(name: string, build: (func: Func) => void): number {
    let index = this.#helpers.get(name);
    if (index === undefined) {
      const func = new Func(this.uniqueName(name));
      build(func);
      this.#helpers.set(name, (index = this.output.functions.push(func) - 1));
    }
    return index;
  }

  countInitializer(bytes: number, unit: Unit, at: number): void {
    this.#initializerBytes += bytes;
    if (this.#initializerBytes > limits.initializerBytes.most)
      checkLimit("initializerBytes", this.#initializerBytes, unit.spirv.position(at));
  }

  /** A function with many entry points, or a constant with many users, is translated many times. */
  countValues(func: Func, position?: Position): void {
    this.checkValues((this.#values += func.valueBound), position);
  }

  /** How many values the function that is being translated may have. */
  get roomForValues(): number {
    return this.#freeValues + limits.translatedValues.most - this.#values;
  }

  /** Judges the values of the whole program. */
  checkValues(count: number, position?: Position): void {
    checkLimit("translatedValues", count - this.#freeValues, position);
  }

  /** A name that nothing else in the output has. */
  uniqueName(wanted: string): string {
    let name = wanted;
    for (let suffix = this.#names.get(wanted); suffix !== undefined && this.#names.has(name);) {
      name = `${wanted}.${++suffix}`;
      this.#names.set(wanted, suffix);
    }
    this.#names.set(name, 0);
    return name;
  }
}

function isFunction({ unit: { spirv }, id }: Definition): boolean {
  return spirv.opcode(spirv.definitions[id]!) === SpvOp.Function;
}

/** Each invocation has its own, so it has no symbol. */
function isPrivateVariable({ unit: { spirv }, id }: Definition): boolean {
  const storage: StorageClass = spirv.words[spirv.definitions[id]! + 3]!;
  return spirv.opcode(spirv.definitions[id]!) === SpvOp.Variable && storage === StorageClass.Private;
}

function pointeeBytes({ unit: { spirv, types }, id }: Definition): number {
  const at = spirv.definitions[id]!;
  const held = types.get(spirv.typeOf(id), at).opcode === SpvOp.TypePointer ? types.heldId(at) : 0;
  return held === 0 ? 0 : types.peek(held, at).bytes;
}

function requiredSubgroupSize(spirv: SpirvModule, entry: EntryPoint): number | undefined {
  const applied = spirv.executionModes.get(entry.function)?.find(({ mode }) => mode === ExecutionMode.SubgroupSize);
  return applied && spirv.words[applied.parameters];
}

function allowsContraction(spirv: SpirvModule, entry: EntryPoint): boolean {
  return !spirv.executionModes.get(entry.function)?.some(({ mode }) => mode === ExecutionMode.ContractionOff);
}
