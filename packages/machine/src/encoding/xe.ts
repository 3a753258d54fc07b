/** The layouts from Xe-LP on, each as its differences from the one before. */
import { Condition, InstructionOption, Predicate } from "../instruction.ts";
import { Format } from "../opcode-table.ts";
import { perRowAddress } from "../operand.ts";
import { Codes, type Field, absent, bits, codesInOrder, joined, noCode, zeros } from "./field.ts";
import type { Layout, OperandFields, TernaryFields } from "./layout.ts";
import { once } from "./once.ts";
import { ScoreboardForms } from "./scoreboard.ts";
import * as codes from "./xe-codes.ts";
import { xe2Compaction, xeHpcCompaction, xeHpgCompaction, xeLpCompaction } from "./xe-compaction.ts";
import { fourPipeForms, onePipeForms, scalarPipeForms, threePipeForms } from "./xe-scoreboard.ts";

/** Every operand names its register in the same way, in the 14 bits from `low`. */
type Place = (low: number, oddByte?: Field) => OperandFields;

/** In registers of 32 bytes. */
const narrowPlace: Place = (low) => ({
  isImmediate: absent,
  isIndirect: absent,
  isGeneral: bits(low),
  type: absent,
  register: bits(low + 13, low + 6),
  byte: bits(low + 5, low + 1),
  macroRegister: bits(low + 4, low + 1),
  addressSubregister: bits(low + 13, low + 10),
  addressOffset: bits(low + 9, low),
  vertical: absent,
  width: absent,
  horizontal: absent,
  modifier: absent,
  shortImmediate: absent,
  verticalStrides: new Codes<number>({ 0: 0, 1: 1, 2: 2, 4: 3, 8: 4, 16: 5, 32: 6, [perRowAddress]: 15 }),
  horizontalStrides: codesInOrder(0, 1, 2, 4),
});

/** In registers of 64 bytes the same fields count pairs of bytes, and only some operands have a bit for the odd one. */
const widePlace: Place = (low, oddByte = zeros(1)) => {
  const narrow = narrowPlace(low);
  return {
    ...narrow,
    byte: joined(oddByte, narrow.byte),
    addressOffset: joined(oddByte, narrow.addressOffset),
    verticalStrides: codesInOrder(0, 1, 2, 4, 8, 16, 32, perRowAddress),
  };
};

function basicFields(place: Place, verticalBits: number): Layout["basic"] {
  return {
    dst: { ...place(50, bits(33)), isIndirect: bits(35), type: bits(39, 36), horizontal: bits(49, 48) },
    src0: {
      ...place(66, bits(87)),
      type: bits(43, 40),
      modifier: joined(bits(45), bits(44)),
      isImmediate: bits(46),
      horizontal: bits(65, 64),
      isIndirect: bits(80),
      width: bits(83, 81),
      vertical: bits(83 + verticalBits, 84),
    },
    src1: {
      ...place(98),
      isImmediate: bits(47),
      type: bits(91, 88),
      horizontal: bits(97, 96),
      isIndirect: bits(112),
      width: bits(115, 113),
      vertical: bits(115 + verticalBits, 116),
      modifier: joined(bits(121), bits(120)),
    },
  };
}

function ternaryFields(place: Place): TernaryFields {
  const ternaryVerticalStrides = codesInOrder(0, 1, 4, 8);
  return {
    typeClass: bits(39),
    dst: { ...place(50), type: bits(38, 36), horizontal: bits(48), horizontalStrides: codesInOrder(1, 2) },
    src0: {
      ...place(66),
      vertical: joined(bits(35), bits(43)),
      verticalStrides: ternaryVerticalStrides,
      type: bits(42, 40),
      modifier: joined(bits(45), bits(44)),
      isImmediate: bits(46),
      horizontal: bits(65, 64),
      shortImmediate: bits(79, 64),
    },
    src1: {
      ...place(98),
      vertical: joined(bits(83), bits(91)),
      verticalStrides: ternaryVerticalStrides,
      modifier: joined(bits(87), bits(86)),
      type: bits(90, 88),
      horizontal: bits(97, 96),
    },
    src2: {
      ...place(114),
      isImmediate: bits(47),
      type: bits(82, 80),
      modifier: joined(bits(85), bits(84)),
      horizontal: bits(113, 112),
      shortImmediate: bits(127, 112),
    },
  };
}

const only = (...formats: Format[]): number => formats.reduce((set, format) => set | (1 << format), 0);

function commonOptions(): Layout["options"] {
  const allButBare = ~only(Format.Bare);
  return [
    { option: InstructionOption.InvertPredicate, field: bits(28), formats: allButBare },
    { option: InstructionOption.Breakpoint, field: bits(30), formats: ~only() },
    { option: InstructionOption.NoMask, field: bits(31), formats: allButBare },
    { option: InstructionOption.Atomic, field: bits(32), formats: allButBare },
    { option: InstructionOption.BranchControl, field: bits(33), formats: only(Format.Branch) },
    { option: InstructionOption.EndOfThread, field: bits(34), formats: only(Format.Send) },
    { option: InstructionOption.Saturate, field: bits(34), formats: only(Format.Basic, Format.Math, Format.Ternary) },
    { option: InstructionOption.DescriptorInRegister, field: bits(48), formats: only(Format.Send) },
    { option: InstructionOption.ExtendedDescriptorInRegister, field: bits(49), formats: only(Format.Send) },
  ];
}

export const xeLpLayout: () => Layout = once(() => {
  const ternary = ternaryFields(narrowPlace);
  return {
    opcode: bits(6, 0),
    scoreboard: bits(15, 8),
    lanes: bits(18, 16),
    firstLane: joined(zeros(2), bits(21, 19)),
    flag: bits(23, 22),
    predicate: bits(27, 24),
    compacted: bits(29),
    condition: bits(95, 92),
    subfunction: bits(95, 92),
    options: [
      ...commonOptions(),
      { option: InstructionOption.Serialize, field: bits(33), formats: only(Format.Send) },
      {
        option: InstructionOption.AccumulatorWrite,
        field: bits(33),
        formats: only(Format.Basic, Format.Math, Format.Ternary, Format.Boolean),
      },
    ],
    immediateWord: 3,
    immediateHighWord: 2,
    jipWord: 3,
    uipWord: 2,
    basic: basicFields(narrowPlace, 4),
    ternary: { ...ternary, dst: { ...ternary.dst, byte: joined(zeros(3), bits(55, 54)) } },
    boolean: {
      table: joined(bits(87, 84), bits(95, 92)),
      condition: bits(45, 44),
      conditions: codesInOrder(Condition.None, Condition.Equal, Condition.Greater, Condition.Less),
    },
    systolic: {
      repeatLessOne: bits(45, 43),
      depth: bits(49, 48),
      depths: codesInOrder(16, 2, 4, 8),
      src2Precision: bits(85, 84),
      src1Precision: bits(87, 86),
    },
    send: {
      unit: bits(95, 92),
      descriptor: joined(bits(91, 81), bits(121, 113), bits(55, 51), bits(71, 67), bits(123, 122)),
      extendedDescriptor: joined(zeros(11), bits(47, 35), bits(65, 64), bits(97, 96), bits(127, 124)),
      src1Length: bits(103, 99),
      addressDword: bits(42, 40),
      bindlessSurfaceOffset: absent,
      units: new Codes(codes.xeLpUnits),
    },
    opcodes: new Codes(codes.xeLpOpcodes),
    laneCounts: codesInOrder(1, 2, 4, 8, 16, 32),
    widths: codesInOrder(1, 2, 4, 8, 16),
    predicates: codesInOrder(...codes.groupPredicates),
    conditions: new Codes(codes.conditions),
    registerTypes: new Codes(codes.xeLpTypes),
    immediateTypes: new Codes(codes.immediateTypes),
    mathFunctions: new Codes(codes.xeLpMath),
    syncFunctions: new Codes(codes.xeLpSync),
    scoreboardForms: new ScoreboardForms(onePipeForms()),
    tokenMask: 15,
    noAccumulatorScoreboardCode: noCode,
    compaction: xeLpCompaction(),
  };
});

export const xeHpgLayout: () => Layout = once(() => ({
  ...xeLpLayout(),
  ternary: ternaryFields(narrowPlace),
  send: { ...xeLpLayout().send, bindlessSurfaceOffset: bits(39), units: new Codes(codes.xeHpgUnits) },
  opcodes: new Codes(codes.xeHpgOpcodes),
  registerTypes: new Codes(codes.xeHpgTypes),
  mathFunctions: new Codes(codes.xeHpgMath),
  scoreboardForms: new ScoreboardForms(threePipeForms()),
  compaction: xeHpgCompaction(),
}));

export const xeHpcLayout: () => Layout = once(() => ({
  ...xeHpgLayout(),
  scoreboard: bits(17, 8),
  lanes: bits(20, 18),
  flag: bits(23, 21),
  firstLane: joined(zeros(3), bits(25, 24)),
  predicate: bits(27, 26),
  options: commonOptions(),
  basic: basicFields(widePlace, 3),
  ternary: ternaryFields(widePlace),
  opcodes: new Codes(codes.xeHpcOpcodes),
  predicates: codesInOrder(Predicate.None, Predicate.Lane, Predicate.Any, Predicate.All),
  registerTypes: new Codes(codes.xeHpcTypes),
  syncFunctions: new Codes(codes.xeHpcSync),
  scoreboardForms: new ScoreboardForms(fourPipeForms()),
  tokenMask: 31,
  noAccumulatorScoreboardCode: 0xf0,
  compaction: xeHpcCompaction(),
}));

export const xe2Layout: () => Layout = once(() => ({
  ...xeHpcLayout(),
  send: { ...xeHpcLayout().send, keepsOffset: true, units: new Codes(codes.xe2Units) },
  syncFunctions: new Codes(codes.xe2Sync),
  compaction: xe2Compaction(),
}));

export const xe3Layout: () => Layout = once(() => ({
  ...xe2Layout(),
  send: { ...xe2Layout().send, gatherByte: joined(zeros(1), bits(103, 99)) },
  opcodes: new Codes(codes.xe3Opcodes),
  scoreboardForms: new ScoreboardForms(scalarPipeForms()),
}));
