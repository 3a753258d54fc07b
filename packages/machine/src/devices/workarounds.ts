/**
 * The hardware faults of production parts that code must keep clear of. Numbers are Intel's: IGC's `skuwa/` says which
 * steppings have each, and the file named beside it, in IGC's `visa/`, what is done about it.
 */
export const workaroundSources = {
  settleFlagsBeforeEnd: "WaClearArfDependenciesBeforeEot, SWWA.cpp",
  reserveLastRegister: "needsToReserveR127, HWCaps.inc",
  nopAfterDivide: "hasFdivPowWA, SWWA.cpp",
  switchAfterControlWrite: "noScoreBoard, SWWA.cpp",
  switchAfterCall: "WaThreadSwitchAfterCall, SWWA.cpp",
  clearNotificationBeforeBarrier: "WaResetN0BeforeGatewayMessage, SWWA.cpp",
  separateSendSources: "noSrc0Src1OverlapSend, HWCaps.inc",
  separateSendResult: "WaDisableSendSrcDstOverlap, HWCaps.inc",
  clearAddressRegister: "needResetA0forVxHA0, PrologEpilog.cpp",
  fenceWritesBeforeEnd: "1807084924, PrologEpilog.cpp",
  clearAccumulatorBeforeEnd: "14010017096, SWWA.cpp",
  nopAfterEnd: "16013338947, SWWA.cpp",
  agreeInHighHalves: "14010595310, and IGC's EmitVISAPass.cpp",
  countSingleLayers: "1806565034, and Mesa's intel_nir_clamp_image_1d_2d_array_sizes.c",
  guardNoMask: "1808850743, SWWA.cpp",
  fenceUncachedWritesBeforeEnd: "22013689345, PrologEpilog.cpp",
  selectBeforeEnd: "14016880151, SWWA.cpp",
  startWithNoMask: "needEmaskSetupProlog, PrologEpilog.cpp",
  separateMultiplies: "18035690555, SWWA.cpp",
  repeatTypedFences: "14021891663, SWWA.cpp",
  selectBeforeDivergence: "16012061344, SWWA.cpp",
  waitAfterIndirect: "16012061344, LocalScheduler/SWSB_G4IR.cpp",
  waitBeforeEnd: "14013672992, LocalScheduler/SWSB_G4IR.cpp",
  waitForWholeRegisters: "14018126777, LocalScheduler/SWSB_G4IR.cpp",
  waitBeforeAddressWrite: "hasA0WARHWissue, LocalScheduler/SWSB_G4IR.cpp",
  awaitLocalLoadsBeforeFence: "hasSLMWARIssue, LocalScheduler/SWSB_G4IR.cpp",
  rereadSendSources: "PVCSendWARWA, LocalScheduler/SWSB_G4IR.cpp",
  namePipes: "hasRegDistDepIssue, LocalScheduler/SWSB_G4IR.cpp",
  invalidateInWideFences: "14012437816, VISAKernelImpl.cpp",
  avoidDiscardFences: "22017182272, VISAKernelImpl.cpp",
  refreshSystolicSources: "22012856258, SWWA.cpp",
  halveSystolicProducts: "18023229625, LocalScheduler/SWSB_G4IR.cpp",
  separateFloatPaths: "hasFPU0ReadSuppressionIssue, SWWA.cpp",
  widenHalvesToSigned: "noHFToInteger, HWConformity.cpp",
  widenShiftsByQwords: "fixShiftInsts, HWConformity.cpp",
  alignHalfMath: "22011647401, HWConformity.cpp",
  spreadHalfMath: "22016140776, HWConformity.cpp",
  alignWordSelects: "18027439769, HWConformity.cpp",
  alignWordSources: "14017715663, HWConformity.cpp",
  keepByteSourceLanes: "16012383669, HWConformity.cpp",
} as const;

export type Workaround = keyof typeof workaroundSources;
export type Workarounds = Readonly<Record<Workaround, boolean>>;

export function workaroundsOf(...needed: Workaround[]): Workarounds {
  const names = Object.keys(workaroundSources) as Workaround[];
  return Object.fromEntries(names.map((name) => [name, needed.includes(name)])) as Workarounds;
}
