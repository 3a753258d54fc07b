/** Fat archives: one zebin for each of several devices, in the `ar` file that ocloc writes. */
import { findDevice, ipVersionText } from "@spv2gen/machine";
import { alignUp } from "@spv2gen/stage";
import { utf8 } from "./write-elf.ts";

export const archiveMagic = "!<arch>\n";

/** Each field is text, padded with spaces. */
export const memberHeader = { bytes: 60, nameBytes: 16, size: 48, end: 58 } as const;
export const headerEnd = "`\n";
/** Date, owner, group and mode. */
const constantFields = "0           0     0     644     ";

/** The driver reads a member in place. */
const memberAlignment = 8;

/** Under one of these names, the driver also finds a member for the related products that can run it. */
const genericNames = new Set(["dg2", "mtl", "bmg", "ptl"]);

export interface ArchiveInput {
  /** Anything that `findDevice` takes. */
  readonly device: string;
  readonly zebin: Uint8Array;
}

export const isArchive = (bytes: Uint8Array): boolean =>
  String.fromCodePoint(...bytes.subarray(0, archiveMagic.length)) === archiveMagic;

/** The size of a pointer comes first. */
function memberName(device: string): string {
  const spelled = device.toLowerCase();
  return `64.${genericNames.has(spelled) ? spelled : ipVersionText(findDevice(device).ipVersion)}`;
}

function headerOf(name: string, size: number): string {
  const sizeText = String(size).padEnd(memberHeader.end - memberHeader.size);
  return `${name}/`.padEnd(memberHeader.nameBytes) + constantFields + sizeText + headerEnd;
}

export function writeArchive(members: readonly ArchiveInput[]): Uint8Array {
  const parts: [offset: number, bytes: Uint8Array][] = [[0, utf8.encode(archiveMagic)]];
  let end = archiveMagic.length;
  let paddings = 0;
  for (const { device, zebin } of members) {
    let text = headerOf(memberName(device), zebin.length);
    if ((end + memberHeader.bytes) % memberAlignment !== 0) {
      const spaces = memberAlignment - ((end + 2 * memberHeader.bytes) % memberAlignment);
      text = headerOf(`pad_${paddings++}`, spaces) + " ".repeat(spaces) + text;
    }
    parts.push([end, utf8.encode(text)], [end + text.length, zebin]);
    end = alignUp(end + text.length + zebin.length, 2);
  }
  const archive = new Uint8Array(end);
  for (const [offset, bytes] of parts) archive.set(bytes, offset);
  return archive;
}
