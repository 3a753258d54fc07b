import type { Operand, Term } from "../term.ts";
import { type Numbers, numbersFor } from "./polynomials.ts";

/** A number of about twice the precision, as the sum of two floats. */
export class Extended {
  readonly head: Term;
  readonly tail: Term;

  constructor(head: Term, tail: Operand = 0) {
    this.head = head;
    this.tail = head.like(tail);
  }

  static constant(like: Term, parts: Numbers): Extended {
    const [head, tail] = numbersFor(like, parts);
    return new Extended(like.like(head!), tail);
  }
  /** The exact sum, by Knuth's method. */
  static sum(x: Term, other: Operand): Extended {
    const head = x.add(other);
    const fromOther = head.sub(x);
    return new Extended(head, x.sub(head.sub(fromOther)).add(fromOther.from(other)));
  }

  add(other: Extended): Extended {
    const { head, tail } = Extended.sum(this.head, other.head);
    return new Extended(head, this.tail.add(other.tail).add(tail));
  }
  mul(other: Extended): Extended {
    const head = this.head.mul(other.head);
    const error = this.head.fma(other.head, head.neg());
    return new Extended(head, this.tail.fma(other.head, this.head.fma(other.tail, error)));
  }
}
