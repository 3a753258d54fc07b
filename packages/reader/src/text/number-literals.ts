import { formatFloatLiteral, parseFloatLiteral } from "./float-literals.ts";
import { type NumberType, floatFormat } from "./number-type.ts";
import { listOf } from "@spv2gen/stage";

/** The widest integer that text can spell, as SPV_ALTERA_arbitrary_precision_integers allows any width. */
const widestInteger = 1 << 16;
const integerPattern = /^([+-]?)(0x[\da-f]+|0[0-7]*|[1-9]\d*)$/i;

export function wordCountOf(type: NumberType): number {
  return Math.ceil(type.width / 32);
}

/** Whether literals of the type can be read and written. */
export function hasLiterals(type: NumberType): boolean {
  return type.kind === "float" ? floatFormat(type) !== undefined : type.width > 0 && type.width <= widestInteger;
}

/** A hexadecimal literal gives the bits, so it may set a signed type's sign bit. */
function parseInteger(text: string, { kind, width }: NumberType): bigint | undefined {
  const [, sign, digits] = integerPattern.exec(text) ?? [];
  if (digits === undefined || (sign === "-" && kind === "unsigned")) return undefined;
  const magnitude = BigInt(digits.replace(/^0(?=\d)/, "0o"));
  const value = sign === "-" ? -magnitude : magnitude;
  const signed = BigInt.asIntN(width, value);
  if (kind === "signed" && !/^0x/i.test(text)) return signed === value ? value : undefined;
  if (BigInt.asUintN(width, value) !== value) return undefined;
  return kind === "signed" ? signed : value;
}

/** The words of a literal, lowest first, or `undefined` if it is malformed or does not fit. */
export function parseNumberLiteral(text: string, type: NumberType): number[] | undefined {
  const bits = type.kind === "float" ? parseFloatLiteral(text, floatFormat(type)!) : parseInteger(text, type);
  if (bits === undefined) return undefined;
  return listOf(wordCountOf(type), (index) => Number(BigInt.asUintN(32, bits >> BigInt(32 * index))));
}

export function formatNumberLiteral(words: Uint32Array, type: NumberType): string {
  const bits = words.reduceRight((high, word) => (high << 32n) | BigInt(word), 0n);
  if (type.kind === "float") return formatFloatLiteral(bits, floatFormat(type)!);
  return String(type.kind === "signed" ? BigInt.asIntN(32 * words.length, bits) : bits);
}
