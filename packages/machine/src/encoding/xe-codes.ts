/** The hardware's numbers, from Xe-LP on. Each later set has what it adds to the one before. */
import { Condition, Predicate } from "../instruction.ts";
import { MathFunction, Opcode, SharedFunction, SyncFunction } from "../opcodes.ts";
import { DataType } from "../operand.ts";

type Numbers<Value extends number> = Readonly<Partial<Record<Value, number>>>;

export const xeLpOpcodes: Numbers<Opcode> = {
  [Opcode.Illegal]: 0x00,
  [Opcode.Sync]: 0x01,
  [Opcode.Jmpi]: 0x20,
  [Opcode.Brd]: 0x21,
  [Opcode.If]: 0x22,
  [Opcode.Brc]: 0x23,
  [Opcode.Else]: 0x24,
  [Opcode.Endif]: 0x25,
  [Opcode.While]: 0x27,
  [Opcode.Break]: 0x28,
  [Opcode.Cont]: 0x29,
  [Opcode.Halt]: 0x2a,
  [Opcode.Calla]: 0x2b,
  [Opcode.Call]: 0x2c,
  [Opcode.Ret]: 0x2d,
  [Opcode.Goto]: 0x2e,
  [Opcode.Join]: 0x2f,
  [Opcode.Send]: 0x31,
  [Opcode.Sendc]: 0x32,
  [Opcode.Math]: 0x38,
  [Opcode.Add]: 0x40,
  [Opcode.Mul]: 0x41,
  [Opcode.Avg]: 0x42,
  [Opcode.Frc]: 0x43,
  [Opcode.Rndu]: 0x44,
  [Opcode.Rndd]: 0x45,
  [Opcode.Rnde]: 0x46,
  [Opcode.Rndz]: 0x47,
  [Opcode.Mac]: 0x48,
  [Opcode.Mach]: 0x49,
  [Opcode.Lzd]: 0x4a,
  [Opcode.Fbh]: 0x4b,
  [Opcode.Fbl]: 0x4c,
  [Opcode.Cbit]: 0x4d,
  [Opcode.Addc]: 0x4e,
  [Opcode.Subb]: 0x4f,
  [Opcode.Dp4a]: 0x58,
  [Opcode.Mad]: 0x5b,
  [Opcode.Nop]: 0x60,
  [Opcode.Mov]: 0x61,
  [Opcode.Sel]: 0x62,
  [Opcode.Movi]: 0x63,
  [Opcode.Not]: 0x64,
  [Opcode.And]: 0x65,
  [Opcode.Or]: 0x66,
  [Opcode.Xor]: 0x67,
  [Opcode.Shr]: 0x68,
  [Opcode.Shl]: 0x69,
  [Opcode.Asr]: 0x6c,
  [Opcode.Ror]: 0x6e,
  [Opcode.Rol]: 0x6f,
  [Opcode.Cmp]: 0x70,
  [Opcode.Cmpn]: 0x71,
  [Opcode.Csel]: 0x72,
  [Opcode.Bfrev]: 0x77,
  [Opcode.Bfe]: 0x78,
  [Opcode.Bfi1]: 0x79,
  [Opcode.Bfi2]: 0x7a,
};
export const xeHpgOpcodes: Numbers<Opcode> = {
  ...xeLpOpcodes,
  [Opcode.Add3]: 0x52,
  [Opcode.Dpas]: 0x59,
  [Opcode.Madm]: 0x5d,
  [Opcode.Bfn]: 0x6b,
};
export const xeHpcOpcodes: Numbers<Opcode> = { ...xeHpgOpcodes, [Opcode.Macl]: 0x53, [Opcode.Srnd]: 0x54 };
export const xe3Opcodes: Numbers<Opcode> = Object.fromEntries(
  Object.entries(xeHpcOpcodes).filter(([opcode]) => ![Opcode.Brd, Opcode.Brc].includes(Number(opcode))),
);

export const conditions: Numbers<Condition> = {
  [Condition.None]: 0,
  [Condition.Equal]: 1,
  [Condition.NotEqual]: 2,
  [Condition.Greater]: 3,
  [Condition.GreaterOrEqual]: 4,
  [Condition.Less]: 5,
  [Condition.LessOrEqual]: 6,
  [Condition.Overflow]: 8,
  [Condition.Unordered]: 9,
};

/** In the order of their numbers. */
export const groupPredicates: readonly Predicate[] = [
  Predicate.None,
  Predicate.Lane,
  Predicate.AnyVertical,
  Predicate.AllVertical,
  Predicate.Any2,
  Predicate.All2,
  Predicate.Any4,
  Predicate.All4,
  Predicate.Any8,
  Predicate.All8,
  Predicate.Any16,
  Predicate.All16,
  Predicate.Any32,
  Predicate.All32,
];

/** The types that registers and immediates both have. */
const wideTypes = {
  [DataType.UW]: 1,
  [DataType.UD]: 2,
  [DataType.UQ]: 3,
  [DataType.W]: 5,
  [DataType.D]: 6,
  [DataType.Q]: 7,
  [DataType.HF]: 9,
  [DataType.F]: 10,
  [DataType.DF]: 11,
};

export const immediateTypes: Numbers<DataType> = { ...wideTypes, [DataType.UV]: 0, [DataType.V]: 4, [DataType.VF]: 8 };
export const xeLpTypes: Numbers<DataType> = { ...wideTypes, [DataType.UB]: 0, [DataType.B]: 4 };
export const xeHpgTypes: Numbers<DataType> = { ...xeLpTypes, [DataType.BF]: 13 };
export const xeHpcTypes: Numbers<DataType> = { ...xeHpgTypes, [DataType.TF32]: 14 };

const oneSourceMath = {
  [MathFunction.Inv]: 1,
  [MathFunction.Log]: 2,
  [MathFunction.Exp]: 3,
  [MathFunction.Sqrt]: 4,
  [MathFunction.Rsqt]: 5,
  [MathFunction.Sin]: 6,
  [MathFunction.Cos]: 7,
};
export const xeLpMath: Numbers<MathFunction> = {
  ...oneSourceMath,
  [MathFunction.Iqot]: 12,
  [MathFunction.Irem]: 13,
};
export const xeHpgMath: Numbers<MathFunction> = { ...oneSourceMath, [MathFunction.Invm]: 14, [MathFunction.Rsqtm]: 15 };

export const xeLpSync: Numbers<SyncFunction> = {
  [SyncFunction.Nop]: 0,
  [SyncFunction.AllRead]: 2,
  [SyncFunction.AllWrite]: 3,
  [SyncFunction.Barrier]: 14,
  [SyncFunction.Host]: 15,
};
export const xeHpcSync: Numbers<SyncFunction> = { ...xeLpSync, [SyncFunction.Fence]: 13 };
export const xe2Sync: Numbers<SyncFunction> = { ...xeHpcSync, [SyncFunction.Flush]: 12 };

const commonUnits = {
  [SharedFunction.Null]: 0,
  [SharedFunction.Sampler]: 2,
  [SharedFunction.Gateway]: 3,
  [SharedFunction.RenderCache]: 5,
  [SharedFunction.Urb]: 6,
  [SharedFunction.PixelInterpolator]: 11,
};
const dataPortUnits = {
  [SharedFunction.DataCache2]: 4,
  [SharedFunction.ConstantCache]: 9,
  [SharedFunction.DataCache0]: 10,
  [SharedFunction.DataCache1]: 12,
};
export const xeLpUnits: Numbers<SharedFunction> = {
  ...commonUnits,
  ...dataPortUnits,
  [SharedFunction.ThreadSpawner]: 7,
  [SharedFunction.MotionEstimation]: 8,
  [SharedFunction.CheckAndRefine]: 13,
};
export const xe2Units: Numbers<SharedFunction> = {
  ...commonUnits,
  [SharedFunction.Ugml]: 1,
  [SharedFunction.BindlessDispatch]: 7,
  [SharedFunction.RayTracing]: 8,
  [SharedFunction.Tgm]: 13,
  [SharedFunction.Slm]: 14,
  [SharedFunction.Ugm]: 15,
};
export const xeHpgUnits: Numbers<SharedFunction> = { ...xe2Units, ...dataPortUnits };
