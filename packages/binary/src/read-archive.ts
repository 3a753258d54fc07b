import { alignUp, checkLimit, refuse } from "@spv2gen/stage";
import { archiveMagic, headerEnd, isArchive, memberHeader } from "./archive.ts";
import { isZebin } from "./format.ts";
import { readIpVersion, readSections } from "./read-elf.ts";

export interface ArchiveMember {
  /** Such as `64.12.55.8` or `64.bmg`. */
  readonly name: string;
  /** From the zebin's own notes, as the name may be generic. */
  readonly ipVersion: number;
  readonly zebin: Uint8Array;
}

/** The zebins in a fat archive of spv2gen's or of ocloc's, without its padding and IR. They share memory with `bytes`. */
export function readArchive(bytes: Uint8Array): ArchiveMember[] {
  checkLimit("inputBytes", bytes.length);
  if (!isArchive(bytes)) refuse("invalid", "the file is not an archive");
  const members: ArchiveMember[] = [];
  for (let at = archiveMagic.length; at < bytes.length;) {
    const start = at + memberHeader.bytes;
    const header = String.fromCodePoint(...bytes.subarray(at, start));
    const size = header.slice(memberHeader.size, memberHeader.end);
    if (header.slice(memberHeader.end) !== headerEnd || !/^\d+ *$/.test(size))
      refuse("invalid", "the header of an archive's member is damaged", { byte: at });
    const end = start + Number(size);
    if (end > bytes.length) refuse("invalid", "a member runs past the end of the archive", { byte: at });
    const name = header.slice(0, memberHeader.nameBytes).replace(/\/? *$/, "");
    const zebin = bytes.subarray(start, end);
    if (name.startsWith("64.") && isZebin(zebin))
      members.push({ name, ipVersion: readIpVersion(readSections(zebin)), zebin });
    at = alignUp(end, 2);
  }
  return members;
}
