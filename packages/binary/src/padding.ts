/** The zeros that follow the last instruction of a section. */
import type { ProgramSymbol } from "@spv2gen/machine";
import { alignUp } from "@spv2gen/stage";

const codeAlignment = 64;
/** Instruction prefetch reads this far past the last instruction. */
const prefetchBytes = 128;

const isZero = (bytes: Uint8Array): boolean => bytes.every((byte) => byte === 0);

/** Code that already ends in the padding, as that of another compiler's file may, gets no more. */
export function paddedSize(code: Uint8Array): number {
  const isPadded = code.length >= prefetchBytes && isZero(code.subarray(-prefetchBytes));
  return alignUp(code.length, codeAlignment) + (isPadded ? 0 : prefetchBytes);
}

/** A section's code up to the end of its last function, if what follows is just what the writer would add again. */
export function withoutPadding(section: Uint8Array, functions: readonly ProgramSymbol[]): Uint8Array {
  const end = functions.reduce((most, { offset, size }) => Math.max(most, offset + size), 0);
  const code = section.subarray(0, end);
  return paddedSize(code) === section.length && isZero(section.subarray(end)) ? code : section;
}
