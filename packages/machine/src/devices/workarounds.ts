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
  guardNoMask: "1808850743, SWWA.cpp",
  fenceUncachedWritesBeforeEnd: "22013689345, PrologEpilog.cpp",
  selectBeforeEnd: "14016880151, SWWA.cpp",
  startWithNoMask: "needEmaskSetupProlog, PrologEpilog.cpp",
  separateMultiplies: "18035690555, SWWA.cpp",
  repeatTypedFences: "14021891663, SWWA.cpp",
} as const;

export type Workaround = keyof typeof workaroundSources;
export type Workarounds = Readonly<Record<Workaround, boolean>>;

export function workaroundsOf(...needed: Workaround[]): Workarounds {
  const names = Object.keys(workaroundSources) as Workaround[];
  return Object.fromEntries(names.map((name) => [name, needed.includes(name)])) as Workarounds;
}
