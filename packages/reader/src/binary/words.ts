/** The framing of a SPIR-V binary: its header, its byte order and its strings. */
import { checkLimit, refuse } from "@spv2gen/stage";
import { refuseForeignFormat } from "../foreign-formats.ts";

export const magicNumber = 0x07230203;
const swappedMagicNumber = 0x03022307;
export const newestVersion = 0x10600;
const oldestVersion = 0x10000;

/** The words of the header. */
export enum Header {
  Magic,
  Version,
  Generator,
  Bound,
  Schema,
  Length,
}

function firstWord(bytes: Uint8Array): number {
  return bytes.length < 4 ? 0 : new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true);
}

/** Whether the bytes start as a SPIR-V binary does, in either byte order. */
export function isSpirvBinary(bytes: Uint8Array): boolean {
  return firstWord(bytes) === magicNumber || firstWord(bytes) === swappedMagicNumber;
}

export function versionText(version: number): string {
  return `${version >>> 16}.${(version >>> 8) & 0xff}`;
}

function hostOrderWords(bytes: Uint8Array): Uint32Array {
  const count = bytes.length / 4;
  const littleEndian = firstWord(bytes) === magicNumber;
  if (littleEndian && bytes.byteOffset % 4 === 0) return new Uint32Array(bytes.buffer, bytes.byteOffset, count);
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  const words = new Uint32Array(count);
  for (let index = 0; index < count; index++) words[index] = view.getUint32(index * 4, littleEndian);
  return words;
}

/** The words of a module whose header is sound. They share the bytes' memory where they can. */
export function wordsOf(bytes: Uint8Array): Uint32Array {
  checkLimit("inputBytes", bytes.length);
  if (!isSpirvBinary(bytes)) {
    refuseForeignFormat(bytes);
    refuse("invalid", "not a SPIR-V binary: it does not start with the magic number 0x07230203", { word: 0 });
  }
  const end = { word: bytes.length >>> 2 };
  if (bytes.length < Header.Length * 4) refuse("invalid", "the module ends inside its header", end);
  if (bytes.length % 4 !== 0) refuse("invalid", `the module's ${bytes.length} bytes are not whole words`, end);
  const words = hostOrderWords(bytes);
  const version = words[Header.Version]!;
  const position = { word: Header.Version };
  if ((version & 0xff0000ff) !== 0 || version < oldestVersion)
    refuse("invalid", `0x${version.toString(16)} is not a SPIR-V version`, position);
  if (version > newestVersion)
    refuse("unsupported", `SPIR-V ${versionText(version)}; the newest is ${versionText(newestVersion)}`, position);
  checkLimit("idBound", words[Header.Bound]!, { word: Header.Bound });
  return words;
}

/** The offset of the word after the string at `start`, or -1 if the string does not end before `end`. */
export function stringEnd(words: Uint32Array, start: number, end: number): number {
  for (let index = start; index < end; index++) {
    const word = words[index]!;
    const hasZeroByte = ((word - 0x01010101) & ~word & 0x80808080) !== 0;
    if (hasZeroByte) return index + 1;
  }
  return -1;
}

let decoder: InstanceType<typeof TextDecoder> | undefined;

/** The string at `start`, which is known to end. */
export function stringAt(words: Uint32Array, start: number): string {
  const bytes = new Uint8Array(words.buffer, words.byteOffset + start * 4, (words.length - start) * 4);
  decoder ??= new TextDecoder("utf-8", { ignoreBOM: true });
  return decoder.decode(bytes.subarray(0, bytes.indexOf(0)));
}
