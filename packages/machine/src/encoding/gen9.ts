import { Condition, type Instruction, InstructionOption, Predicate, TokenUse } from "../instruction.ts";
import { Format, formatOf, isMathMacro } from "../opcode-table.ts";
import { MathFunction, Opcode, SharedFunction } from "../opcodes.ts";
import type { Dialect, OperandForm } from "./dialect.ts";
import { Codes, absent, bits, codesInOrder, joined, noCode, zeros } from "./field.ts";
import { mathMacroForm, ternaryForm } from "./gen9-align16.ts";
import { branchFormOf, jipWord, jumpOrigin, uipWord, waitForm } from "./gen9-branch.ts";
import { gen9Compaction } from "./gen9-compaction.ts";
import * as fields from "./gen9-fields.ts";
import { sendCodes, sendForm } from "./gen9-send.ts";
import type { Layout } from "./layout.ts";
import { once } from "./once.ts";
import { ScoreboardClass, ScoreboardForms } from "./scoreboard.ts";

const condition = bits(27, 24);

/** For values whose numbers are the hardware's. */
function sameCodes<Value extends number>(...values: Value[]): Codes<Value> {
  const codes: Partial<Record<Value, number>> = {};
  for (const value of values) codes[value] = value;
  return new Codes(codes);
}

function opcodeCodes(): Codes<Opcode> {
  const from = (first: number, ...opcodes: Opcode[]): [Opcode, number][] =>
    opcodes.map((opcode, index) => [opcode, first + index]);
  return new Codes(
    Object.fromEntries([
      ...from(0x00, Opcode.Illegal, Opcode.Mov, Opcode.Sel, Opcode.Movi, Opcode.Not, Opcode.And, Opcode.Or),
      ...from(0x07, Opcode.Xor, Opcode.Shr, Opcode.Shl, Opcode.Smov),
      ...from(0x0c, Opcode.Asr),
      ...from(0x10, Opcode.Cmp, Opcode.Cmpn, Opcode.Csel),
      ...from(0x17, Opcode.Bfrev, Opcode.Bfe, Opcode.Bfi1, Opcode.Bfi2),
      ...from(0x20, Opcode.Jmpi, Opcode.Brd, Opcode.If, Opcode.Brc, Opcode.Else, Opcode.Endif),
      ...from(0x27, Opcode.While, Opcode.Break, Opcode.Cont, Opcode.Halt, Opcode.Calla, Opcode.Call, Opcode.Ret),
      ...from(0x2e, Opcode.Goto, Opcode.Join, Opcode.Wait, Opcode.Send, Opcode.Sendc),
      ...from(0x38, Opcode.Math),
      ...from(0x40, Opcode.Add, Opcode.Mul, Opcode.Avg, Opcode.Frc, Opcode.Rndu, Opcode.Rndd, Opcode.Rnde),
      ...from(0x47, Opcode.Rndz, Opcode.Mac, Opcode.Mach, Opcode.Lzd, Opcode.Fbh, Opcode.Fbl, Opcode.Cbit),
      ...from(0x4e, Opcode.Addc, Opcode.Subb, Opcode.Sad2, Opcode.Sada2),
      ...from(0x54, Opcode.Dp4, Opcode.Dph, Opcode.Dp3, Opcode.Dp2),
      ...from(0x59, Opcode.Line, Opcode.Pln, Opcode.Mad, Opcode.Lrp, Opcode.Madm),
      ...from(0x7e, Opcode.Nop),
    ]),
  );
}

function optionFields(): Layout["options"] {
  const only = (...formats: Format[]): number => formats.reduce((set, format) => set | (1 << format), 0);
  const arithmetic = only(Format.Basic, Format.Math, Format.Ternary);
  const allButBare = ~only(Format.Bare);
  const inOrder = ~only(Format.Bare, Format.Send);
  return [
    { option: InstructionOption.NoDependencyClear, field: bits(9), formats: inOrder },
    { option: InstructionOption.NoDependencyCheck, field: bits(10), formats: inOrder },
    { option: InstructionOption.Atomic, field: bits(14), formats: allButBare },
    { option: InstructionOption.Switch, field: bits(15), formats: allButBare },
    { option: InstructionOption.InvertPredicate, field: bits(20), formats: allButBare },
    { option: InstructionOption.AccumulatorWrite, field: bits(28), formats: arithmetic },
    { option: InstructionOption.BranchControl, field: bits(28), formats: only(Format.Branch) },
    { option: InstructionOption.NoSourceDependency, field: bits(28), formats: only(Format.Send) },
    { option: InstructionOption.Breakpoint, field: bits(30), formats: ~only() },
    { option: InstructionOption.Saturate, field: bits(31), formats: arithmetic },
    { option: InstructionOption.NoMask, field: bits(34), formats: allButBare },
    { option: InstructionOption.EndOfThread, field: bits(127), formats: only(Format.Send) },
  ];
}

function dialectOf(conditions: Codes<Condition>, units: Codes<SharedFunction>): Dialect {
  const ternary = ternaryForm(condition, conditions);
  const macro = mathMacroForm(condition);
  const send = sendForm(units);
  return {
    formOf(instruction: Instruction): OperandForm | undefined {
      switch (formatOf(instruction.opcode)) {
        case Format.Ternary:
          return ternary;
        case Format.Math:
          return isMathMacro(instruction) ? macro : undefined;
        case Format.Send:
          return send;
        case Format.Branch:
          return branchFormOf(instruction.opcode);
        case Format.Sync:
          return waitForm;
        default:
          return undefined;
      }
    },
    sendOptions:
      InstructionOption.DescriptorInRegister |
      InstructionOption.ExtendedDescriptorInRegister |
      InstructionOption.SplitSend,
    variants: { [sendCodes.sends]: Opcode.Send, [sendCodes.sendsc]: Opcode.Sendc },
    formMark: fields.align16,
    jumpOrigin,
  };
}

export const gen9Layout: () => Layout = once(() => {
  const [src0, src1, src2] = fields.ternarySources;
  const { Equal, NotEqual, Greater, GreaterOrEqual, Less, LessOrEqual, Overflow, Unordered } = Condition;
  const conditions = sameCodes(
    Condition.None,
    Equal,
    NotEqual,
    Greater,
    GreaterOrEqual,
    Less,
    LessOrEqual,
    Overflow,
    Unordered,
  );
  const { Inv, Log, Exp, Sqrt, Rsqt, Sin, Cos, Fdiv, Pow, Idiv, Iqot, Irem, Invm, Rsqtm } = MathFunction;
  const { AnyVertical, AllVertical, Any2, All2, Any4, All4, Any8, All8, Any16, All16, Any32, All32 } = Predicate;
  const groups = [Any2, All2, Any4, All4, Any8, All8, Any16, All16, Any32, All32];
  const { InOrder, Send, LastSend } = ScoreboardClass;
  const units = new Codes({
    [SharedFunction.Null]: 0,
    [SharedFunction.Sampler]: 2,
    [SharedFunction.Gateway]: 3,
    [SharedFunction.DataCache2]: 4,
    [SharedFunction.RenderCache]: 5,
    [SharedFunction.Urb]: 6,
    [SharedFunction.ThreadSpawner]: 7,
    [SharedFunction.MotionEstimation]: 8,
    [SharedFunction.ConstantCache]: 9,
    [SharedFunction.DataCache0]: 10,
    [SharedFunction.PixelInterpolator]: 11,
    [SharedFunction.DataCache1]: 12,
    [SharedFunction.CheckAndRefine]: 13,
  });
  return {
    opcode: bits(6, 0),
    firstLane: joined(zeros(2), bits(13, 11)),
    predicate: bits(19, 16),
    lanes: fields.lanesField,
    condition,
    subfunction: condition,
    compacted: bits(29),
    flag: bits(33, 32),
    options: optionFields(),
    immediateWord: 3,
    immediateHighWord: 3,
    jipWord,
    uipWord,
    basic: { dst: fields.dst, src0: fields.src0, src1: fields.src1 },
    ternary: { dst: fields.ternaryDst, src0, src1, src2, typeClass: absent },
    dialect: dialectOf(conditions, units),
    opcodes: opcodeCodes(),
    laneCounts: fields.laneCounts,
    widths: fields.widths,
    predicates: codesInOrder(Predicate.None, Predicate.Lane, AnyVertical, AllVertical, ...groups),
    conditions,
    registerTypes: fields.registerTypes,
    immediateTypes: fields.immediateTypes,
    mathFunctions: sameCodes(Inv, Log, Exp, Sqrt, Rsqt, Sin, Cos, Fdiv, Pow, Idiv, Iqot, Irem, Invm, Rsqtm),
    compaction: gen9Compaction,

    // The dialect has the sends' fields, and Gen9 has none of the rest.
    send: {
      units,
      unit: absent,
      descriptor: absent,
      extendedDescriptor: absent,
      src1Length: absent,
      addressDword: absent,
      bindlessSurfaceOffset: absent,
    },
    boolean: { table: absent, condition: absent, conditions },
    systolic: {
      depth: absent,
      depths: codesInOrder(),
      repeatLessOne: absent,
      src1Precision: absent,
      src2Precision: absent,
    },
    syncFunctions: codesInOrder(),
    scoreboard: absent,
    scoreboardForms: new ScoreboardForms([
      { classes: [InOrder, Send, LastSend], pipe: undefined, tokenUse: TokenUse.None, code: 0, distanceShift: 0 },
    ]),
    tokenMask: 0,
    noAccumulatorScoreboardCode: noCode,
  };
});
