/**
 * For a row and a flag, a kernel that offers the fold, and whether the code took it. Each instruction that the fold
 * would remove has a source line of its own, so the line table says what is left of it.
 */
import { generate } from "@spv2gen/codegen";
import { type GenIsaModule, lower } from "@spv2gen/genisa";
import {
  Flag,
  FloatPredicate,
  type FoldFlag,
  IntPredicate,
  Op,
  Type,
  type Value,
  isFloat,
  isPointer,
  parseModule,
  printModule,
} from "@spv2gen/ir";
import { type Device, type Instruction, InstructionOption, Opcode, decode, sizeOf } from "@spv2gen/machine";
import { CellKernel } from "./cells.ts";
import { type RowForm, formOf, isArithmetic } from "./forms.ts";
import { liveRowsOf } from "./run.ts";

const { I1, I32 } = Type;
const noWrap = Flag.NoSignedWrap;

export interface Probe {
  readonly text: string;
  readonly form: RowForm;
  readonly tryOn: (device: Device) => {
    /** For each part that was offered, whether it is gone from the code. */
    readonly folded: boolean[];
    /** Lowering has put a sequence in the row's place, whose rows have flags of their own. */
    readonly isReplaced: boolean;
  };
}

/** Besides arithmetic, the rows that a kernel with no images can hold, whatever their operands are. */
const otherRows = [
  Op.Load,
  Op.Store,
  Op.LoadRaw,
  Op.LoadRawVector,
  Op.StoreRaw,
  Op.LoadStructured,
  Op.StoreStructured1,
  Op.StoreStructured2,
  Op.StoreStructured3,
  Op.StoreStructured4,
  Op.AtomicRaw,
  Op.AtomicStructured,
  Op.CompareExchangeRaw,
  Op.CompareExchangeStructured,
  Op.CounterIncrement,
  Op.CounterDecrement,
  Op.LaneId,
  Op.SimdSize,
  Op.SimdShuffleDown,
  Op.SimdShuffleXor,
  Op.WaveBallot,
  Op.WaveAll,
  Op.WavePrefix,
  Op.QuadPrefix,
  Op.WaveShuffleIndex,
  Op.GradientX,
  Op.GradientY,
  Op.GradientXfine,
  Op.GradientYfine,
];

export const canProbe = (op: Op): boolean => isArithmetic(op) || otherRows.includes(op);

const dotProducts = [Op.Dp4aSs, Op.Dp4aUu, Op.Dp4aSu, Op.Dp4aUs];
/** These wrap, so they can be compared with zero only where the other operand is known. */
const testedWithConstant = [Op.Add, Op.Sub, Op.Shl, Op.AddCarry, Op.SubBorrow];
/** Lowering leaves no arithmetic on fewer than 32 bits, so only a word can be negated before it is extended. */
const widensWord = (op: Op, flag: FoldFlag): boolean => (op === Op.SExt || op === Op.ZExt) && flag === "modifiers";

const isNumber = (type: Type): boolean => type !== I1 && type !== Type.Void;

class ProbeKernel extends CellKernel {
  readonly form: RowForm;
  /** The lines of the parts that are offered. */
  readonly offered: number[] = [];

  constructor(form: RowForm, isUniform = false) {
    super(isUniform);
    this.form = form;
    this.location = this.#newLine();
  }
  #newLine(): number {
    const { sourceLines } = this.module;
    return sourceLines.push({ file: "probe", line: sourceLines.length + 1, column: 1 });
  }
  offer(make: () => Value): Value {
    this.offered.push((this.location = this.#newLine()));
    const value = make();
    this.location = 1;
    return value;
  }
  /** The cells hold two sets of operands. */
  operands(set = 0): Value[] {
    const { inputs } = this.form;
    return inputs.map((type, index) => this.read(type, 1 + set * inputs.length + index));
  }
  /** Of a pair, the first. */
  apply(operands: readonly Value[]): Value {
    const { op, result, immediate } = this.form;
    const flags = op === Op.Add || op === Op.Shl ? noWrap : op === Op.FDiv ? Flag.Approximate : Flag.None;
    return this.extract(this.anyRow(op, operands, { type: result, immediate, flags }), 0);
  }
  zeroLike(value: Value): Value {
    return this.func.constant(this.func.type(value), 0);
  }
}

/** Each gives the kernel's result, or nothing if the row has no operand or result to which the fold could apply. */
const offers: Record<FoldFlag, (kernel: ProbeKernel) => Value | undefined> = {
  modifiers(kernel) {
    const { op, inputs } = kernel.form;
    const operands = kernel.operands().map((loaded, index) => {
      const operand = op === Op.SExt ? kernel.row(Op.And, [loaded, kernel.integer(I32, 7)]) : loaded;
      // An unsigned source has no sign to change.
      if (inputs[index] === I1 || isPointer(inputs[index]!) || (op === Op.LShr && index === 0)) return operand;
      return kernel.offer(() =>
        isFloat(inputs[index]!)
          ? kernel.row(Op.FNeg, [operand])
          : kernel.row(Op.Sub, [kernel.zeroLike(operand), operand], { flags: noWrap }),
      );
    });
    const value = kernel.apply(operands);
    // An extension that is no address's offset is held in halves.
    return op === Op.SExt ? kernel.load(Type.I8, kernel.row(Op.GetElementPtr, [kernel.address(2), value]), 1) : value;
  },
  sat(kernel) {
    const { op, result } = kernel.form;
    const operands = kernel.operands();
    const word = (number: number): Value => kernel.integer(I32, number);
    if (op === Op.Trunc) {
      const clamp = (): Value => kernel.row(Op.SMin, [kernel.row(Op.SMax, [operands[0]!, word(0)]), word(0xffff)]);
      return kernel.apply([kernel.offer(clamp)]);
    }
    if (isFloat(result)) {
      const value = kernel.apply(operands);
      return kernel.offer(() => kernel.row(Op.FSaturate, [value]));
    }
    if (!isNumber(result)) return undefined;
    // Here the clamp's instruction does the row's work too.
    if (dotProducts.includes(op)) {
      const dot = kernel.offer(() => kernel.apply(operands.with(0, word(0))));
      return kernel.row(op === Op.Dp4aUu ? Op.UAddSaturate : Op.SAddSaturate, [operands[0]!, dot]);
    }
    const value = kernel.offer(() => kernel.apply(operands));
    return kernel.row(Op.SMax, [value, kernel.zeroLike(value)]);
  },
  pred(kernel) {
    if (!isNumber(kernel.form.result)) return undefined;
    const condition = kernel.icmp(IntPredicate.Slt, kernel.read(I32, 2), kernel.read(I32, 1));
    const arms = [kernel.apply(kernel.operands(0)), kernel.apply(kernel.operands(1))] as const;
    return kernel.offer(() => kernel.row(Op.Select, [condition, ...arms]));
  },
  condMod(kernel) {
    const { op, result } = kernel.form;
    if (!isNumber(result)) return undefined;
    const [first, second] = [kernel.read(I32, 1), kernel.integer(I32, 77)];
    let operands = kernel.operands();
    if (testedWithConstant.includes(op)) operands = operands.with(1, kernel.integer(I32, 5));
    if (op === Op.Dp4aUu) operands = operands.with(0, kernel.integer(I32, 0));
    const value = kernel.apply(operands);
    return kernel.offer(() => {
      const zero = kernel.zeroLike(value);
      const holds = isFloat(result)
        ? kernel.fcmp(FloatPredicate.Ogt, value, zero)
        : kernel.icmp(IntPredicate.Ne, value, zero);
      return kernel.row(Op.Select, [holds, first, second]);
    });
  },
  regioning(kernel) {
    if (kernel.form.inputs[0] !== I32) return undefined;
    const operands = kernel.operands();
    const high = kernel.offer(() => kernel.row(Op.AShr, [operands[0]!, kernel.integer(I32, 16)]));
    return kernel.apply(operands.with(0, high));
  },
};

export const foldFlags = Object.keys(offers) as FoldFlag[];

const lowered = (text: string, device: Device): GenIsaModule =>
  lower(device, { optimize: false }).run(parseModule(text), { verify: true });

/** By line, the instructions but for waits. */
function instructionsByLine(module: GenIsaModule): Map<number, Instruction[]> {
  const { code, lines } = generate({ lineTable: true }).run(module, { verify: true }).kernels[0]!;
  const byLine = new Map<number, Instruction[]>();
  let offset = 0;
  for (const instruction of decode(code, module.device)) {
    const line = lines!.findLast((row) => row.offset <= offset)?.source?.line ?? 0;
    if (instruction.opcode !== Opcode.Sync) byLine.set(line, [...(byLine.get(line) ?? []), instruction]);
    offset += sizeOf(instruction);
  }
  return byLine;
}

function isGone(flag: FoldFlag, left: readonly Instruction[]): boolean {
  if (flag === "condMod") return !left.some(({ opcode }) => opcode === Opcode.Cmp);
  if (flag === "pred") return !left.some(({ opcode }) => opcode === Opcode.Sel);
  return left.length === 0;
}

export function probeOf(op: Op, flag: FoldFlag): Probe | undefined {
  const kernel = new ProbeKernel(formOf(op, widensWord(op, flag) ? 64 : 32));
  const result = offers[flag](kernel);
  if (result === undefined || kernel.offered.length === 0) return undefined;
  const { inputs } = kernel.form;
  const sign = flag === "modifiers" && kernel.form.sign ? -1 : kernel.form.sign;
  const form: RowForm = {
    ...kernel.form,
    sign,
    inputs: [...inputs, ...inputs],
    result: kernel.func.type(result),
    isSmall: true,
  };
  const text = printModule(kernel.finish(result));
  const tryOn: Probe["tryOn"] = (device) => {
    const module = lowered(text, device);
    const isReplaced = !liveRowsOf(module.module).has(op);
    const byLine = instructionsByLine(module);
    const saturates = [...byLine.values()].flat().some(({ options }) => options & InstructionOption.Saturate);
    return {
      folded: kernel.offered.map((line) => isGone(flag, byLine.get(line) ?? []) && (flag !== "sat" || saturates)),
      isReplaced,
    };
  };
  return { text, form, tryOn };
}

/** The most lanes of any instruction that the row makes of uniform operands. */
export function lanesWhenUniform(op: Op, device: Device): number {
  const kernel = new ProbeKernel(formOf(op, 32), true);
  const operands = kernel.operands();
  const text = printModule(kernel.finish(kernel.offer(() => kernel.apply(operands))));
  return Math.max(
    ...instructionsByLine(lowered(text, device))
      .get(kernel.offered[0]!)!
      .map(({ lanes }) => lanes),
  );
}

/** A kernel that runs the row so many times on the same operands, and reads none of the results. */
export function repeatedText(op: Op, times: number): string {
  const kernel = new ProbeKernel(formOf(op, 32));
  const operands = kernel.operands();
  for (let time = 0; time < times; time++) kernel.apply(operands);
  return printModule(kernel.finish(kernel.integer(I32, 0)));
}
