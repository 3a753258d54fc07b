/** What tells a snapshot from other files. Reading this much needs no library. */

/** The stages whose output can be saved, in the pipeline's order. A snapshot holds the index. */
export const snapshotStages = ["reader", "translator", "optimizer", "genisa", "codegen"] as const;
export type SnapshotStage = (typeof snapshotStages)[number];

/** The first byte is no start of UTF-8 text or of SPIR-V. */
export const snapshotMagic: readonly number[] = [0x89, 0x53, 0x32, 0x47];

/** Byte offsets. The checksum covers all that follows it. */
export enum SnapshotField {
  Checksum = 4,
  Stage = 8,
  Version = 9,
  Document = 10,
}

export const isSnapshot = (bytes: Uint8Array): boolean => snapshotMagic.every((byte, index) => bytes[index] === byte);

/** The stage that a snapshot says it follows. Only loading it shows whether it is whole. */
export const snapshotStageOf = (bytes: Uint8Array): SnapshotStage | undefined =>
  isSnapshot(bytes) ? snapshotStages[bytes[SnapshotField.Stage]!] : undefined;
