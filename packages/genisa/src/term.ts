import type { Term as TermOf } from "@spv2gen/ir";
import type { Emitter } from "./emitter.ts";

/** A scalar whose methods emit lowered operations. */
export type Term = TermOf<Emitter>;

/** A number stands for a constant of the other operand's type. */
export type Operand = Term | number;
