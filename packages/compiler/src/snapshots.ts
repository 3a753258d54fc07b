/** Every stage's snapshots behind one import, which the command puts off until it meets one. */
export { loadSnapshot as loadProgramSnapshot, saveSnapshot as saveProgramSnapshot } from "@spv2gen/codegen/snapshot";
export { loadSnapshot as loadIrSnapshot, saveSnapshot as saveIrSnapshot } from "@spv2gen/ir/snapshot";
export { loadSnapshot as loadSpirvSnapshot, saveSnapshot as saveSpirvSnapshot } from "@spv2gen/reader/snapshot";
