import type { GlobalPointer } from "../module.ts";
import { type Type, bitsOf, byteSizeOf, elementType, isPointer, isVector, lengthOf, typeName } from "../types.ts";
import { isUndefined, literalBits } from "./literals.ts";
import type { ParseContext } from "./parse-context.ts";
import { type Layout, parseType } from "./parse-types.ts";
import type { Scanner } from "./scanner.ts";
import { unescapeBytes } from "./syntax.ts";

const offsetWords = new Set(["inbounds", "nuw", "nusw"]);

export function parseLiteral(scanner: Scanner, type: Type): bigint {
  const bits = literalBits(type, scanner.token) ?? scanner.expected(`a value of type ${typeName(type)}`);
  scanner.next();
  return bits;
}

/** What the next index of a `getelementptr` selects. The first index steps over whole objects. */
export function stepInto(
  scanner: Scanner,
  layout: Layout,
  index: number | undefined,
): { offset: number; stride: number; layout: Layout } {
  const { element, members, value } = layout;
  if (element !== undefined) return { offset: 0, stride: element.bytes, layout: element };
  if (value !== undefined && isVector(value)) {
    const bytes = byteSizeOf(elementType(value));
    return { offset: 0, stride: bytes, layout: { bytes, alignment: bytes, value: elementType(value) } };
  }
  const member = members?.[index ?? -1] ?? scanner.fail("this index selects no member");
  return { offset: member.offset, stride: 0, layout: member.layout };
}

export const arrayOf = (element: Layout): Layout => ({ bytes: 0, alignment: element.alignment, element });

/** The address of a global, under any constant offsets and casts. */
export function parseAddress(context: ParseContext): { target: number; addend: number } {
  const { scanner } = context;
  const inner = (): { target: number; addend: number } => {
    parseType(scanner);
    return scanner.nested(() => parseAddress(context));
  };
  if (scanner.accept("addrspacecast")) {
    scanner.expect("(");
    const address = inner();
    scanner.expect("to");
    parseType(scanner);
    scanner.expect(")");
    return address;
  }
  if (!scanner.accept("getelementptr")) return { target: context.global().index, addend: 0 };
  scanner.skipAny(offsetWords);
  scanner.expect("(");
  let layout = arrayOf(context.layouts.parse());
  scanner.expect(",");
  const address = inner();
  while (scanner.accept(",")) {
    const type = parseType(scanner);
    const index = Number(BigInt.asIntN(bitsOf(type), parseLiteral(scanner, type)));
    const step = stepInto(scanner, layout, index);
    address.addend += step.offset + step.stride * index;
    layout = step.layout;
  }
  scanner.expect(")");
  return address;
}

/** Parses a constant into the bytes and pointers of an initializer. */
export function parseInitializer(
  context: ParseContext,
  layout: Layout,
  bytes: Uint8Array,
  pointers: GlobalPointer[],
): void {
  const { scanner } = context;

  function scalar(type: Type, offset: number): void {
    if (isPointer(type) && scanner.token !== "null") return void pointers.push({ offset, ...parseAddress(context) });
    let bits = parseLiteral(scanner, type);
    for (let index = 0; index < byteSizeOf(type); index++, bits >>= 8n) bytes[offset + index] = Number(bits & 0xffn);
  }

  function parts(whole: Layout, offset: number, count: number, open: string, close: string): void {
    const { start } = scanner;
    scanner.expect(open);
    let index = 0;
    scanner.list(close, () => {
      if (index === count) scanner.fail("there are too many elements");
      const step = stepInto(scanner, whole, index);
      const typeStart = scanner.start;
      if (context.layouts.parse().bytes !== step.layout.bytes)
        scanner.fail("this is not the element's type", typeStart);
      scanner.nested(() => constant(step.layout, offset + step.offset + step.stride * index++));
    });
    if (index < count) scanner.fail("there are too few elements", start);
  }

  function constant(part: Layout, offset: number): void {
    const { value, element, members } = part;
    if (isUndefined(scanner.token) || scanner.token === "zeroinitializer") scanner.next();
    else if (value !== undefined && isVector(value)) parts(part, offset, lengthOf(value), "<", ">");
    else if (value !== undefined) scalar(value, offset);
    else if (members !== undefined) {
      const packed = scanner.accept("<");
      parts(part, offset, members.length, "{", "}");
      if (packed) scanner.expect(">");
    } else if (scanner.token.startsWith('c"')) {
      const text = unescapeBytes(scanner.token.slice(2, -1));
      if (text.length !== part.bytes) scanner.fail(`the string has ${text.length} bytes, and its type ${part.bytes}`);
      bytes.set(text, offset);
      scanner.next();
    } else parts(part, offset, part.bytes / element!.bytes, "[", "]");
  }

  constant(layout, 0);
}
