/**
 * Translates a function's blocks. SPIR-V block n becomes IR block n, since no handler makes a block. Blocks are taken in
 * reverse postorder, so a value is translated before every use that it dominates, and unreachable blocks are dropped.
 */
import { SpvOp, Trait, opcodeTable } from "@spv2gen/headers";
import { type Block, Cfg, Dominators, Op, Type, type Value, bitsOf, isPhi, noValue } from "@spv2gen/ir";
import type { SpirvFunction } from "@spv2gen/reader";
import { revealBuiltIns } from "./instructions/built-in-addresses.ts";
import { wordCount } from "./numbers/builder.ts";
import { clearSourceLine } from "./source-lines.ts";
import type { Translated, Translator } from "./translator.ts";
import type { SpirvType } from "./types.ts";
import { flatten, fromLeaves } from "./values.ts";

interface Phi {
  readonly at: number;
  readonly block: Block;
  readonly type: SpirvType;
  readonly value: Translated;
}

export function translateBody(translator: Translator, source: SpirvFunction): void {
  new Body(translator, source).translate();
  if (translator.disguisedBuiltIns.length > 0) revealBuiltIns(translator);
  translator.unit.linker.countValues(translator.func);
}

class Body {
  readonly #translator: Translator;
  readonly #source: SpirvFunction;
  readonly #phis: Phi[] = [];

  constructor(translator: Translator, source: SpirvFunction) {
    this.#translator = translator;
    this.#source = source;
    translator.blockOf = (label) => this.#blockOf(label);
  }

  translate(): void {
    const translator = this.#translator;
    const { func } = translator;
    const { blockCount } = this.#source;
    for (let block = 1; block < blockCount; block++) func.addBlock();
    for (const block of func.blocks) this.#connect(block);
    if (blockCount === 1) return this.#translateBlock(func.entry);
    const cfg = new Cfg(func);
    translator.dominators = new Dominators(cfg);
    for (const block of cfg.order) this.#translateBlock(block);
    if (this.#phis.length > 0) this.#fillPhis(cfg);
    if (cfg.order.length === blockCount) return;
    for (const block of func.blocks) if (!cfg.isReachable(block)) func.setSuccessors(block, []);
    func.blocks = func.blocks.filter((block) => cfg.isReachable(block));
  }

  /** The function's labels are in order, so a search finds the block of one. */
  #blockOf(id: number): Block {
    const { labels, definitions } = this.#translator.unit.spirv;
    const { firstBlock, blockCount } = this.#source;
    const label = definitions[id]!;
    let low = 0;
    for (let high = blockCount - 1; low < high;) {
      const middle = (low + high) >>> 1;
      if (labels[firstBlock + middle]! < label) low = middle + 1;
      else high = middle;
    }
    if (labels[firstBlock + low] !== label) this.#translator.invalid("the id is not a label", id);
    return low as Block;
  }

  #connect(block: Block): void {
    const translator = this.#translator;
    const { words, func } = translator;
    const { spirv, types } = translator.unit;
    const at = (translator.at = spirv.terminators[this.#source.firstBlock + block]!);
    const successors = func.successors(block);
    const opcode = spirv.opcode(at);
    if (opcode === SpvOp.Branch) successors.push(this.#blockOf(words[at + 1]!));
    else if (opcode === SpvOp.BranchConditional)
      successors.push(this.#blockOf(words[at + 2]!), this.#blockOf(words[at + 3]!));
    else if (opcode === SpvOp.Switch) {
      const step = wordCount(bitsOf(types.get(spirv.typeOf(words[at + 1]!), at).ir)) + 1;
      for (let label = at + 2; label < spirv.next(at); label += step) successors.push(this.#blockOf(words[label]!));
    }
    if (successors.includes(func.entry))
      translator.invalid("a function's first block cannot be the target of a branch");
  }

  #translateBlock(block: Block): void {
    const translator = this.#translator;
    const { words, unit, func } = translator;
    const room = unit.linker.roomForValues;
    const { traits } = opcodeTable();
    const index = this.#source.firstBlock + block;
    const last = unit.spirv.terminators[index]!;
    translator.builder.atEndOf(block);
    for (let at = unit.spirv.labels[index]! + 2, end = 0; at <= last; at = end) {
      if (func.valueBound > room) unit.linker.countValues(func, unit.spirv.position(at));
      const opcode: SpvOp = words[at]! & 0xffff;
      translator.at = at;
      translator.end = end = at + (words[at]! >>> 16);
      if ((traits[opcode]! & Trait.HasType) === 0) {
        translator.first = at + (traits[opcode]! & Trait.HasResult ? 2 : 1);
        translator.dispatch(opcode);
        continue;
      }
      translator.first = at + 3;
      const type = (translator.type = unit.types.get(words[at + 1]!, at));
      const result = opcode === SpvOp.Phi ? this.#beginPhi(block) : translator.dispatch(opcode);
      if (result !== undefined) translator.define(words[at + 2]!, type, result);
      else if (type.hasValues) translator.invalid("the instruction's result type must be void");
    }
    clearSourceLine(translator);
  }

  #beginPhi(block: Block): Translated {
    const translator = this.#translator;
    const { func, builder, at, type } = translator;
    if (block === func.entry) translator.invalid("a function's first block cannot have a phi");
    if (func.last(block) !== noValue && !isPhi(func, func.last(block)))
      translator.invalid("a phi must come before the other instructions of its block");
    const value =
      type.ir === Type.Void
        ? fromLeaves(translator, type, (leaf) => builder.emit(Op.Phi, leaf.type.ir))
        : builder.emit(Op.Phi, type.ir);
    this.#phis.push({ at, block, type, value });
    return value;
  }

  /** A parent may be listed again with the same value, as producers do for the cases of a switch that share a target. */
  #fillPhis(cfg: Cfg): void {
    const translator = this.#translator;
    const { func, builder } = translator;
    // By block: the block of which it was last seen to be a predecessor; the last phi that listed it, and with what id.
    const successorOf: number[] = [];
    const listedBy: number[] = [];
    const listedId: number[] = [];
    for (let block = 0; block < func.blockBound; block++) {
      successorOf.push(0);
      listedBy.push(0);
      listedId.push(0);
    }
    let marked = func.entry;
    for (const { at, block, type, value } of this.#phis) {
      const predecessors = cfg.predecessors(block);
      if (block !== marked) for (const predecessor of predecessors) successorOf[predecessor] = marked = block;
      translator.at = at;
      translator.first = at + 3;
      translator.end = translator.unit.spirv.next(at);
      let listed = 0;
      for (let operand = 0; operand < translator.count; operand += 2) {
        const parent = this.#blockOf(translator.word(operand + 1));
        if (!cfg.isReachable(parent)) continue;
        if (successorOf[parent] !== block)
          translator.invalid("the phi's parent does not lead to its block", translator.word(operand + 1));
        if (listedBy[parent] === at) {
          if (listedId[parent] !== translator.word(operand))
            translator.invalid("the phi has two values for one parent", translator.word(operand + 1));
          continue;
        }
        listedBy[parent] = at;
        listedId[parent] = translator.word(operand);
        listed++;
        builder.block = parent;
        this.#addIncoming(value, translator.translated(operand, type), parent);
      }
      if (listed !== predecessors.length) translator.invalid("the phi lacks a value for a block that leads to it");
    }
  }

  #addIncoming(phi: Translated, incoming: Translated, parent: Block): void {
    const { func, unit, at } = this.#translator;
    if (typeof phi === "number") return func.addIncoming(phi, incoming as Value, parent);
    unit.countLeaves(phi.length, at);
    flatten(incoming).forEach((leaf, index) => func.addIncoming(phi[index]!, leaf, parent));
  }
}
