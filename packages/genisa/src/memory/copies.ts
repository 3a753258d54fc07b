/** Copies and fills: unrolled when short, and otherwise a loop over the widest steps that the alignment allows. */
import { Flag, Op, Type, type Value, byteSizeOf, integerType, unsignedValue, vectorType } from "@spv2gen/ir";
import type { Emitter } from "../emitter.ts";
import { branch, repeat } from "../flow.ts";
import type { Term } from "../term.ts";
import { inKnownSpace, knownAlignment } from "./spaces.ts";

const mostUnrolledSteps = 16;

/** Moves one value of a type at an offset. */
type Step = (type: Type, offset: Term, alignment: number) => void;

export function copyMemory(
  emitter: Emitter,
  destination: Value,
  source: Value,
  bytes: Value,
  alignment: number,
  flags: number,
): Value {
  inKnownSpace(emitter, destination, (to) =>
    inKnownSpace(emitter, source, (from) =>
      cover(
        emitter.term(bytes),
        Math.min(knownAlignment(emitter, to, alignment), knownAlignment(emitter, from, alignment)),
        (type, offset, aligned) => {
          emitter.store(
            emitter.load(type, advanced(from, offset), aligned, flags),
            advanced(to, offset),
            aligned,
            flags,
          );
        },
      ),
    ),
  );
  return emitter.nothing();
}

export function setMemory(
  emitter: Emitter,
  destination: Value,
  byte: Value,
  bytes: Value,
  alignment: number,
  flags: number,
): Value {
  const word = emitter.term(byte).resize(Type.I32, false).mul(0x01010101);
  inKnownSpace(emitter, destination, (to) =>
    cover(emitter.term(bytes), knownAlignment(emitter, to, alignment), (type, offset, aligned) => {
      const filling = byteSizeOf(type) < 4 ? word.resize(type, false).value : emitter.splat(type, word.value);
      emitter.store(filling, advanced(to, offset), aligned, flags);
    }),
  );
  return emitter.nothing();
}

function advanced(pointer: Value, { emitter, value }: Term): Value {
  return emitter.binary(Op.GetElementPtr, pointer, value, Flag.InBounds);
}

const typeOfBytes = (bytes: number): Type => (bytes < 4 ? integerType(bytes * 8) : vectorType(Type.I32, bytes / 4));

function cover(bytes: Term, alignment: number, step: Step): Term[] {
  const { emitter } = bytes;
  const stride = alignment >= 4 ? 16 : alignment;
  const total = bytes.isConstant ? unsignedValue(emitter.func, bytes.value) : Infinity;
  if (total >= 2 ** 31) {
    const size = bytes.resize(Type.I64, false);
    const bulk = size.and(-stride);
    loop(size.like(0), bulk, stride, step);
    if (stride > 1) loop(bulk, size, 1, step);
    return [];
  }
  let offset = total > stride * mostUnrolledSteps ? total - (total % stride) : 0;
  loop(emitter.number(Type.I32, 0), emitter.number(Type.I32, offset), stride, step);
  while (offset < total) {
    const left = Math.min(total - offset, stride);
    const size = left >= 4 ? left - (left % 4) : Math.min(left, 2);
    step(typeOfBytes(size), emitter.number(Type.I32, offset), Math.min(size, 4));
    offset += size;
  }
  return [];
}

function loop(start: Term, end: Term, stride: number, step: Step): void {
  const run = (): [] => {
    repeat<[Term]>([start], (offset) => {
      step(typeOfBytes(stride), offset, Math.min(stride, 4));
      const next = offset.add(stride);
      return { next: [next], again: next.ne(end) };
    });
    return [];
  };
  branch(start.ne(end), run, () => []);
}
