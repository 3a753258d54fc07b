/** What lowering and selection do with hints. */
import {
  Flag,
  type Func,
  HintName,
  type Hints,
  type Module,
  Op,
  type Value,
  addHints,
  byteSizeOf,
  findHint,
  hintsOf,
  isHint,
  noBlock,
} from "@spv2gen/ir";
import { CacheControl, type Device, constantCaching } from "@spv2gen/machine";
import { listOf, refuse } from "@spv2gen/stage";

function refuseFpgaFeature(hints: Hints | undefined, func?: Func): void {
  const [, feature, extension] = findHint(hints, HintName.NeedsFpga) ?? [];
  if (feature !== undefined)
    refuse("unsupported", `${feature} of ${extension} needs an FPGA`, func && { function: func.name });
}

export function refuseFpgaFeatures({ globals, functions }: Module): void {
  for (const { hints } of globals) refuseFpgaFeature(hints);
  for (const func of functions)
    for (const [value, hints] of func.hints ?? []) if (func.block(value) !== noBlock) refuseFpgaFeature(hints, func);
}

/** A line that one message has invalidated must not be read by the next, so only an access of one message may do that. */
const invalidates = "InvalidateAfterReadINTEL";
const oneMessageBytes = 16;

/** Gives the cache policies of an instruction to the accesses that it has become, which are the values from `first` on. */
export function passOnCaching(func: Func, original: Value, first: number): void {
  const hints = hintsOf(func, original);
  if (!hints.some((hint) => isHint(hint, HintName.LoadCache) || isHint(hint, HintName.StoreCache))) return;
  const made = listOf(func.valueBound - first, (index) => (first + index) as Value);
  const loads = made.filter((value) => func.op(value) === Op.Load || func.op(value) === Op.SimdBlockRead);
  const isWhole = func.op(original) === Op.Load && loads.length === 1;
  const reading = hints.filter((hint) => isHint(hint, HintName.LoadCache) && (isWhole || hint[2] !== invalidates));
  const writing = hints.filter((hint) => isHint(hint, HintName.StoreCache));
  for (const value of loads) addHints(func, value, reading);
  for (const value of made)
    if ([Op.Store, Op.SimdBlockWrite, Op.Atomic, Op.CompareExchange].includes(func.op(value)))
      addHints(func, value, writing);
}

/** By the policies of levels 0 and 1, without `INTEL`. */
function controlsOf(device: Device, isLoad: boolean): Readonly<Record<string, CacheControl>> {
  if (!isLoad)
    return {
      "Uncached Uncached": CacheControl.UncachedUncached,
      "Uncached WriteBack": CacheControl.UncachedCached,
      "WriteThrough Uncached": CacheControl.CachedUncached,
      "WriteThrough WriteBack": CacheControl.CachedCached,
      "Streaming Uncached": CacheControl.StreamingUncached,
      "Streaming WriteBack": CacheControl.StreamingCached,
      "WriteBack WriteBack": CacheControl.WriteBackWriteBack,
    };
  const hasConstantCache = constantCaching(device) === CacheControl.CachedConstant;
  return {
    "Uncached Uncached": CacheControl.UncachedUncached,
    "Uncached Cached": CacheControl.UncachedCached,
    "Uncached ConstCached": hasConstantCache ? CacheControl.UncachedConstant : CacheControl.UncachedCached,
    "Cached Uncached": CacheControl.CachedUncached,
    "Cached Cached": CacheControl.CachedCached,
    "Cached ConstCached": constantCaching(device),
    "Streaming Uncached": CacheControl.StreamingUncached,
    "Streaming Cached": CacheControl.StreamingCached,
    [`InvalidateAfterRead ${hasConstantCache ? "InvalidateAfterRead" : "Cached"}`]: CacheControl.WriteBackWriteBack,
  };
}

/** The cache bits that an access's hints ask for, if the device has them. A level with no hint caches as it usually does. */
export function requestedCaching(device: Device, func: Func, access: Value, isLoad: boolean): CacheControl | undefined {
  if (func.hints === undefined || !device.hasLoadStoreCache || func.flags(access) & Flag.Volatile) return undefined;
  const own = hintsOf(func, access).filter((hint) => isHint(hint, isLoad ? HintName.LoadCache : HintName.StoreCache));
  const [near, far] = [0, 1].map((level) => own.find((hint) => hint[1] === level)?.[2]);
  if ((near ?? far) === undefined) return undefined;
  if (near === invalidates && (func.op(access) !== Op.Load || byteSizeOf(func.type(access)) > oneMessageBytes))
    return undefined;
  const pair = `${near ?? (isLoad ? "Cached" : "Uncached")} ${far ?? (isLoad ? "Cached" : "WriteBack")}`;
  return controlsOf(device, isLoad)[pair.replaceAll("INTEL", "")];
}
