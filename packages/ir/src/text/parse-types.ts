import { Type, byteSizeOf, integerType, isValueType, isVector, pointerType, vectorType } from "../types.ts";
import type { Scanner } from "./scanner.ts";

/** A type in memory. Arrays and structures only describe bytes, laid out as OpenCL C does. */
export interface Layout {
  readonly bytes: number;
  readonly alignment: number;
  /** Set unless it is an array or a structure. */
  readonly value?: Type;
  readonly element?: Layout;
  readonly members?: readonly { readonly offset: number; readonly layout: Layout }[];
}

const namedTypes = new Map([
  ["void", Type.Void],
  ["half", Type.F16],
  ["float", Type.F32],
  ["double", Type.F64],
]);
const largestField = 1 << 11;

const roundUp = (value: number, alignment: number): number => Math.ceil(value / alignment) * alignment;

export const naturalAlignment = (type: Type): number => 2 ** Math.ceil(Math.log2(Math.max(1, byteSizeOf(type))));

export function parseAddressSpace(scanner: Scanner): number {
  if (!scanner.accept("addrspace")) return 0;
  scanner.expect("(");
  const space = Math.min(scanner.count(), largestField);
  scanner.expect(")");
  return space;
}

export const startsType = (token: string): boolean =>
  namedTypes.has(token) || /^(i\d+|ptr|[<[{]|%.*|bfloat|fp128|target)$/s.test(token);

/** The type of a value, or void. */
export function parseType(scanner: Scanner): Type {
  const { start, token } = scanner;
  if (!startsType(token)) scanner.expected("a type");
  scanner.next();
  let type = namedTypes.get(token);
  if (token === "ptr") type = pointerType(parseAddressSpace(scanner));
  else if (/^i\d+$/.test(token)) type = integerType(Math.min(Number(token.slice(1)), largestField));
  else if (token === "<" && scanner.token !== "{") {
    const length = Math.min(scanner.count(), largestField);
    scanner.expect("x");
    const element = scanner.nested(() => parseType(scanner));
    scanner.expect(">");
    if (length > 1 && element !== Type.Void && !isVector(element)) type = vectorType(element, length);
  }
  if (scanner.token === "*") scanner.unsupported("a typed pointer", start);
  if (type === undefined || (type !== Type.Void && !isValueType(type)))
    scanner.unsupported("a value of this type", start);
  return type;
}

/** Reads the types of memory, and knows the ones that the text names. */
export class LayoutParser {
  readonly #scanner: Scanner;
  /** Where each definition starts, until it is first used. */
  readonly #named = new Map<string, number | Layout>();

  constructor(scanner: Scanner) {
    this.#scanner = scanner;
  }

  define(name: string): void {
    this.#named.set(name, this.#scanner.start);
  }

  parse(): Layout {
    const layout = this.#scanner.nested(() => this.#parse());
    this.#scanner.limit("typeBytes", layout.bytes);
    return layout;
  }

  #parse(): Layout {
    const scanner = this.#scanner;
    const { start } = scanner;
    if (scanner.token.startsWith("%")) return this.#lookUp();
    if (scanner.accept("[")) {
      const length = scanner.count();
      scanner.expect("x");
      const element = this.parse();
      scanner.expect("]");
      return { bytes: length * element.bytes, alignment: element.alignment, element };
    }
    const packed = scanner.accept("<");
    if (scanner.accept("{")) return this.#structure(packed);
    scanner.seek(start);
    const value = parseType(scanner);
    if (value === Type.Void) scanner.fail("void has no size", start);
    return { bytes: naturalAlignment(value), alignment: naturalAlignment(value), value };
  }

  #structure(packed: boolean): Layout {
    let bytes = 0;
    let alignment = 1;
    const members = this.#scanner.list("}", () => {
      const layout = this.parse();
      const offset = packed ? bytes : roundUp(bytes, layout.alignment);
      if (!packed) alignment = Math.max(alignment, layout.alignment);
      bytes = offset + layout.bytes;
      return { offset, layout };
    });
    if (packed) this.#scanner.expect(">");
    return { bytes: roundUp(bytes, alignment), alignment, members };
  }

  #lookUp(): Layout {
    const scanner = this.#scanner;
    const { start } = scanner;
    const name = scanner.name("%");
    const known = this.#named.get(name) ?? scanner.fail(`there is no type %${name}`, start);
    if (typeof known !== "number") return known;
    const resume = scanner.start;
    scanner.seek(known);
    const layout = this.parse();
    this.#named.set(name, layout);
    scanner.seek(resume);
    return layout;
  }
}
