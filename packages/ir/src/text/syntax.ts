/** How rows, flags and names are spelled. The printer and the parser share it. */
import { Flag } from "../immediates.ts";
import { Op } from "../op.ts";
import { opKind, opName } from "../opcodes.ts";
import { type Type, bitsOf, addressSpaceOf, elementType, isFloat, isPointer, isVector, lengthOf } from "../types.ts";

export const flagWords: Readonly<Record<string, Flag>> = {
  nuw: Flag.NoUnsignedWrap,
  nsw: Flag.NoSignedWrap,
  inbounds: Flag.InBounds,
  reassoc: Flag.Reassociate,
  nnan: Flag.NoNaNs,
  ninf: Flag.NoInfinities,
  nsz: Flag.NoSignedZeros,
  arcp: Flag.Reciprocal,
  contract: Flag.Contract,
  afn: Flag.Approximate,
  volatile: Flag.Volatile,
  invariant: Flag.Invariant,
};

export const fastMathFlags: number =
  Flag.Reassociate |
  Flag.NoNaNs |
  Flag.NoInfinities |
  Flag.NoSignedZeros |
  Flag.Reciprocal |
  Flag.Contract |
  Flag.Approximate;

export const wordsOfFlags = (flags: number): string[] =>
  flags === Flag.None ? [] : Object.keys(flagWords).filter((word) => flags & flagWords[word]!);

/** The flags that LLVM takes as keywords on an instruction. Others go in `!flags`. */
export function keywordFlags(op: Op, type: Type): number {
  switch (op) {
    case Op.Add:
    case Op.Sub:
    case Op.Mul:
    case Op.Shl:
    case Op.Trunc:
      return Flag.NoSignedWrap | Flag.NoUnsignedWrap;
    case Op.GetElementPtr:
      return Flag.InBounds | Flag.NoUnsignedWrap;
    case Op.Load:
    case Op.Store:
      return Flag.Volatile;
    case Op.FCmp:
      return fastMathFlags;
    default:
      return isFloat(type) && (!isCast(op) || op === Op.FPExt || op === Op.FPTrunc) && !isElementAccess(op)
        ? fastMathFlags
        : Flag.None;
  }
}

const isElementAccess = (op: Op): boolean => op === Op.InsertElement || op === Op.ExtractElement;

/** Whether it is written `OP TYPE VALUE to TYPE`. */
export const isCast = (op: Op): boolean => opKind(op) === "Instruction" && /To|Ext$|Trunc|Cast/.test(opName(op));

/** LLVM's intrinsic takes one more operand, an i1: whether it is volatile, or whether one input gives poison. */
export const hasTrailingFlag = (op: Op): boolean =>
  op === Op.Abs || op === Op.LeadingZeros || op === Op.MemoryCopy || op === Op.MemorySet;

/** An instruction's keyword, or how the name of the function that stands for a row starts. */
export function spellingOf(op: Op): string {
  const kind = opKind(op);
  if (kind === "Instruction") return opName(op).toLowerCase();
  return kind === "Intrinsic" ? `llvm.${opName(op)}` : opName(op);
}

export const isReservedName = (name: string): boolean => /^(llvm\.|GenISA_)/.test(name);

/** A type as a part of an overloaded function's name. */
export function mangle(type: Type): string {
  if (isVector(type)) return `v${lengthOf(type)}${mangle(elementType(type))}`;
  return isPointer(type) ? `p${addressSpaceOf(type)}` : `${isFloat(type) ? "f" : "i"}${bitsOf(type)}`;
}

export function quoteBytes(bytes: Uint8Array): string {
  let text = "";
  for (const byte of bytes) {
    const character = String.fromCharCode(byte);
    const isPlain = character >= " " && character <= "~" && character !== '"' && character !== "\\";
    text += isPlain ? character : `\\${byte.toString(16).toUpperCase().padStart(2, "0")}`;
  }
  return `"${text}"`;
}

export const quote = (text: string): string => quoteBytes(new TextEncoder().encode(text));

/** The bytes of a quoted string, given without its quotes. */
export function unescapeBytes(text: string): Uint8Array {
  const backslash = "\\".charCodeAt(0);
  const bytes = new TextEncoder().encode(text);
  let length = 0;
  for (let at = 0; at < bytes.length; at++) {
    let byte = bytes[at]!;
    if (byte === backslash) {
      const digits = String.fromCharCode(bytes[at + 1] ?? 0, bytes[at + 2] ?? 0);
      if (digits.startsWith("\\")) at++;
      else if (/^[\da-f]{2}$/i.test(digits)) [byte, at] = [Number.parseInt(digits, 16), at + 2];
    }
    bytes[length++] = byte;
  }
  return bytes.subarray(0, length);
}

export const unescape = (text: string): string =>
  text.includes("\\") ? new TextDecoder("utf-8", { ignoreBOM: true }).decode(unescapeBytes(text)) : text;
