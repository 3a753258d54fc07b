/**
 * Reads a SPIR-V binary into a checked `Module`.
 *
 * Leaves: the guarantees that the README lists.
 * Cost: one pass over the words, and one over the forward references.
 */
import { SpvOp, Trait, extInstSetNamed, isIgnorableSet, opcodeTable } from "@spv2gen/headers";
import { type Stage, defineStage, refuse } from "@spv2gen/stage";
import { continuationOf, isContinuation } from "./continuations.ts";
import { checkDeferredUses } from "./deferred-uses.ts";
import { type AppliedMode, Module } from "./module.ts";
import { OperandChecker } from "./operand-checker.ts";
import { refuseUnknown } from "./unknown.ts";
import { Header, wordsOf } from "./words.ts";

enum Place {
  Module,
  Parameters,
  Block,
  BetweenBlocks,
}

class ModuleReader {
  readonly #module: Module;
  readonly #checker: OperandChecker;
  readonly #forwardPointers = new Set<number>();
  #place = Place.Module;
  #hasMemoryModel = false;
  /** The function being read. It is listed from its start, so that diagnostics can name it. */
  #function = { id: 0, start: 0, end: 0, parameters: [] as number[], firstBlock: 0, blockCount: 0 };

  constructor(words: Uint32Array) {
    this.#module = new Module(words);
    this.#checker = new OperandChecker(this.#module);
  }

  read(): Module {
    const module = this.#module;
    const { words } = module;
    const { traits: traitsByOpcode } = opcodeTable();
    // The last instruction that is no continuation.
    let continued = SpvOp.Nop;
    for (let at: number = Header.Length, end = 0; at < words.length; at = end) {
      const opcode: SpvOp = words[at]! & 0xffff;
      end = at + (words[at]! >>> 16);
      if (end === at) this.#fail(at, "the instruction's word count is 0", 0);
      if (end > words.length) this.#fail(at, "the module ends inside the instruction");
      const traits = opcode < traitsByOpcode.length ? traitsByOpcode[opcode]! : 0;
      if (traits === 0) refuseUnknown(words, `opcode ${opcode}`, module.position(at));
      this.#checker.check(at, opcode, end);
      if (!isContinuation(opcode)) continued = opcode;
      else if (continuationOf(continued) !== opcode) this.#fail(at, "it does not follow what it continues");
      if (this.#place === Place.Block) this.#inBlock(at, opcode, traits);
      else if (this.#place === Place.Module) this.#inModule(at, opcode, traits);
      else this.#outsideBlocks(at, opcode);
    }
    if (this.#place !== Place.Module) this.#fail(this.#function.start, "the module ends before OpFunctionEnd");
    if (!this.#hasMemoryModel) refuse("invalid", "the module has no OpMemoryModel", { word: words.length });
    checkDeferredUses(module, this.#checker.deferredUses, this.#forwardPointers);
    for (const entry of module.entryPoints)
      if (!module.functions.has(entry.function))
        this.#fail(entry.instruction, "the entry point is not a function", entry.function);
    return module;
  }

  #inBlock(at: number, opcode: SpvOp, traits: number): void {
    if (traits & Trait.Terminator) {
      this.#module.terminators.push(at);
      this.#place = Place.BetweenBlocks;
    } else if ((traits & Trait.InBlock) === 0) {
      this.#fail(at, "the instruction cannot stand inside a function");
    } else if (opcode === SpvOp.Label || opcode === SpvOp.FunctionEnd || opcode === SpvOp.Function) {
      this.#fail(at, "the block before this instruction has no terminator");
    } else if (opcode === SpvOp.FunctionParameter) {
      this.#fail(at, "a parameter must come before the function's first block");
    }
  }

  #outsideBlocks(at: number, opcode: SpvOp): void {
    if (opcode === SpvOp.Label) {
      this.#module.labels.push(at);
      this.#function.blockCount++;
      this.#place = Place.Block;
    } else if (opcode === SpvOp.FunctionParameter && this.#place === Place.Parameters) {
      this.#function.parameters.push(at);
    } else if (opcode === SpvOp.FunctionEnd) {
      this.#function.end = at;
      this.#checker.endedFunctionsStart ||= this.#function.start;
      this.#checker.endedFunctionsEnd = at;
      this.#place = Place.Module;
    } else if (opcode !== SpvOp.Line && opcode !== SpvOp.NoLine && !this.#isIgnorableExtInst(at, opcode)) {
      this.#fail(at, "the instruction is outside any block: OpLabel or OpFunctionEnd must come first");
    }
  }

  #isIgnorableExtInst(at: number, opcode: SpvOp): boolean {
    if (opcode !== SpvOp.ExtInst && opcode !== SpvOp.ExtInstWithForwardRefsKHR) return false;
    return isIgnorableSet(this.#module.extInstImports.get(this.#module.words[at + 3]!)!.set);
  }

  #inModule(at: number, opcode: SpvOp, traits: number): void {
    const module = this.#module;
    const first = module.words[at + 1] ?? 0;
    switch (opcode) {
      case SpvOp.Name:
        module.nameInstructions.push(at);
        break;
      case SpvOp.Decorate:
      case SpvOp.DecorateId:
      case SpvOp.DecorateString:
      case SpvOp.MemberDecorate:
      case SpvOp.MemberDecorateString:
      case SpvOp.MemberDecorateIdEXT:
      case SpvOp.GroupDecorate:
      case SpvOp.GroupMemberDecorate:
        module.decorationInstructions.push(at);
        break;
      case SpvOp.Variable:
      case SpvOp.UntypedVariableKHR:
        module.globalVariables.push(at);
        break;
      case SpvOp.Function:
        this.#startFunction(at);
        break;
      case SpvOp.TypeForwardPointer:
        this.#forwardPointers.add(first);
        break;
      case SpvOp.Capability:
        module.capabilities.set(first, at);
        break;
      case SpvOp.Extension:
        module.extensions.set(module.string(at + 1), at);
        break;
      case SpvOp.ExtInstImport: {
        const name = module.string(at + 2);
        module.extInstImports.set(first, { name, set: extInstSetNamed(name) });
        break;
      }
      case SpvOp.MemoryModel:
        if (this.#hasMemoryModel) this.#fail(at, "the module already has an OpMemoryModel");
        this.#hasMemoryModel = true;
        module.addressingModel = first;
        module.memoryModel = module.words[at + 2]!;
        break;
      case SpvOp.EntryPoint:
        module.entryPoints.push({
          instruction: at,
          model: first,
          function: module.words[at + 2]!,
          name: module.string(at + 3),
          interface: module.words.subarray(module.afterString(at + 3), module.next(at)),
        });
        break;
      case SpvOp.ExecutionMode:
      case SpvOp.ExecutionModeId: {
        const modes: AppliedMode[] = module.executionModes.get(first) ?? [];
        modes.push({ instruction: at, mode: module.words[at + 2]!, parameters: at + 3 });
        module.executionModes.set(first, modes);
        break;
      }
      default:
        if ((traits & Trait.InModule) === 0) this.#fail(at, "the instruction cannot stand outside a function");
    }
  }

  #startFunction(start: number): void {
    const { words, labels, functions } = this.#module;
    const id = words[start + 2]!;
    this.#function = { id, start, end: words.length, parameters: [], firstBlock: labels.length, blockCount: 0 };
    functions.set(id, this.#function);
    this.#place = Place.Parameters;
  }

  #fail(at: number, message: string, id?: number): never {
    return refuse("invalid", message, this.#module.position(at, id));
  }
}

/** The module shares the bytes' memory where it can, so leave them unchanged while it is in use. */
export function readModule(bytes: Uint8Array): Module {
  return new ModuleReader(wordsOf(bytes)).read();
}

export const reader: Stage<Uint8Array, Module> = defineStage("reader", readModule);
