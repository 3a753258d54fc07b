/** A snapshot's first bytes. The first is no start of UTF-8 text or of SPIR-V. */
export const snapshotMagic: readonly number[] = [0x89, 0x53, 0x32, 0x47];

export const isSnapshot = (bytes: Uint8Array): boolean => snapshotMagic.every((byte, index) => bytes[index] === byte);
