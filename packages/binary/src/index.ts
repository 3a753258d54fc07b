export { type ArchiveInput, isArchive, writeArchive } from "./archive.ts";
export { isZebin } from "./format.ts";
export { writeZebin, zebinStage } from "./write.ts";
