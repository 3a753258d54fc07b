/**
 * Decodes the buffer that kernels print to. Its first word is the offset of its end. A record is the address of a
 * format, then for each conversion a tag and a value; a vector has its length between the two.
 */
import { refuse, alignUp } from "@spv2gen/stage";
import { hex } from "../fault.ts";
import { type Region } from "../memory.ts";
import { type Conversion, formatFloat, formatInteger, formatText } from "./c-format.ts";

const bufferBytes = 4 << 20;
const headerBytes = 4;
/** A kernel writes this in place of a record that does not fit. */
const full = 0xffffffffn;
/** The driver cuts a record's text at this length. */
const longestText = 16 << 10;

enum Tag {
  Byte = 1,
  Short,
  Int,
  Float,
  String,
  Long,
  Pointer,
  Double,
  ByteVector,
}

/** The elements of the vector tags, in order. */
const vectorElements = [Tag.Byte, Tag.Short, Tag.Int, Tag.Long, Tag.Float, Tag.Double];
const conversions = /%%|%([-+ #0]*)(\d*)(?:\.(\d*))?(?:v\d+)?(hh|hl|h|ll|l|z|t|)([diouxXaAeEfFgGscp])/g;

export function newPrintfBuffer(): Uint8Array {
  const bytes = new Uint8Array(bufferBytes);
  bytes[0] = headerBytes;
  return bytes;
}

const sizeOfTag = (tag: Tag): number => (tag === Tag.Byte ? 1 : tag === Tag.Short ? 2 : tag <= Tag.Float ? 4 : 8);

export function decodePrintf({ view }: Region, strings: Region): string {
  const end = Math.min(view.getUint32(0, true), view.byteLength);
  let at = headerBytes;
  const take = (size: number): number => {
    if (at + size > end) refuse("fault", "a printf record runs past the end of what the kernel reserved");
    return (at += size) - size;
  };
  /** A character for each byte, as widths count bytes. */
  const stringAt = (address: bigint): string => {
    const start = Number(address - strings.address);
    const stop = start < 0 ? -1 : strings.bytes.indexOf(0, start);
    if (stop < 0)
      refuse(
        "fault",
        `printf was given ${hex(address)}, which is not in the program's strings; the driver would crash`,
      );
    return Array.from(strings.bytes.subarray(start, stop), (byte) => String.fromCharCode(byte)).join("");
  };
  const scalar = (tag: Tag, conversion: Conversion): string => {
    const size = sizeOfTag(tag);
    const place = take(size);
    if (conversion.letter === "s")
      return formatText(stringAt(size === 8 ? view.getBigUint64(place, true) : 0n), conversion);
    if (tag === Tag.Float) return formatFloat(view.getFloat32(place, true), conversion);
    if (tag === Tag.Double) return formatFloat(view.getFloat64(place, true), conversion);
    const narrow =
      size === 1 ? view.getInt8(place) : size === 2 ? view.getInt16(place, true) : view.getInt32(place, true);
    return formatInteger(size === 8 ? view.getBigInt64(place, true) : BigInt(narrow), conversion);
  };
  const argument = (conversion: Conversion): string => {
    const tag: Tag = view.getUint32(take(4), true);
    const element = tag < Tag.ByteVector ? tag : vectorElements[tag - Tag.ByteVector];
    if (!element) refuse("fault", `a printf record has the unknown type tag ${tag}`);
    const count = tag === element ? 1 : view.getUint32(take(4), true);
    const start = at;
    const texts: string[] = [];
    while (texts.length < count) texts.push(scalar(element, conversion));
    // Narrow elements are packed, and the padding of each follows them all.
    at = start + count * alignUp(sizeOfTag(element), 4);
    return texts.join(",");
  };

  let text = "";
  while (at + 8 <= end) {
    const format = view.getBigUint64(take(8), true);
    if (format === full) break;
    if (format === 0n) continue;
    text += stringAt(format).replace(
      conversions,
      (_, flags: string, width: string, precision: string | undefined, length: string, letter?: string) => {
        const bounded = (digits: string): number => Math.min(Number(digits), longestText);
        if (letter === undefined) return "%";
        return argument({
          flags,
          width: bounded(width),
          precision: precision === undefined ? undefined : bounded(precision),
          length,
          letter,
        });
      },
    );
  }
  return new TextDecoder().decode(Uint8Array.from(text, (character) => character.charCodeAt(0)));
}
