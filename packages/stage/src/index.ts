export { alignUp } from "./align.ts";
export {
  type Diagnostic,
  type DiagnosticCode,
  type Position,
  type SourceLine,
  formatDiagnostic,
} from "./diagnostic.ts";
export { CompileError, InternalError, refuse } from "./errors.ts";
export { type Limits, checkLimit, limits } from "./limits.ts";
export { extended, listOf } from "./making.ts";
export { printable } from "./printable.ts";
export { decodeText } from "./text.ts";
export { newTable, temporaryTable, withTemporaryTables } from "./tables.ts";
export { type Stage, type StageContext, chain, defineStage } from "./stage.ts";
export * from "./pixels.ts";
export * from "./shaders.ts";
export * from "./varyings.ts";
export { type SnapshotStage, isSnapshot, snapshotStageOf, snapshotStages } from "./snapshot-header.ts";
export { Stop, stopReasonAt } from "./stops.ts";
export { bindlessImageLayout, bindlessImageProperties } from "./bindless.ts";
