import { callFamily } from "./calls/family.ts";
import type { BuiltInExtension } from "./extension.ts";
import { floatControlFamily } from "./floats/controls.ts";
import { arithmeticFenceFamily } from "./floats/fence.ts";
import { maxErrorFamily } from "./floats/max-error.ts";
import { functionVariantFamily } from "./function-variants.ts";
import { aliasingFamily } from "./hints/aliasing.ts";
import { cacheControlFamily } from "./hints/cache-controls.ts";
import { expectAssumeFamily } from "./hints/expect-assume.ts";
import { fpgaFamily } from "./hints/fpga.ts";
import { kernelHintFamily } from "./hints/kernels.ts";
import { loopControlFamily } from "./hints/loops.ts";
import { optnoneFamily } from "./hints/optnone.ts";
import { lanesFamily } from "./lanes/family.ts";
import { longCompositeFamily } from "./long-composites.ts";
import { matricesFamily } from "./matrices/family.ts";
import { metadataFamily } from "./metadata.ts";
import { numbersFamily } from "./numbers/family.ts";
import { pointerFamily } from "./pointers.ts";
import { promotedFamily } from "./promoted.ts";
import { subgroupRequirementFamily } from "./subgroup-requirements.ts";
import { tileImageFamily } from "./tile-image.ts";
import { mediaFamily } from "./media/family.ts";

/** Where several extensions handle one instruction or type, the later in this list is asked first. */
const families: readonly (readonly BuiltInExtension[])[] = [
  promotedFamily,
  callFamily,
  functionVariantFamily,
  pointerFamily,
  subgroupRequirementFamily,
  metadataFamily,
  arithmeticFenceFamily,
  floatControlFamily,
  maxErrorFamily,
  numbersFamily,
  matricesFamily,
  mediaFamily,
  lanesFamily,
  longCompositeFamily,
  tileImageFamily,
  // Hints come last, so that they see what the others make.
  expectAssumeFamily,
  optnoneFamily,
  aliasingFamily,
  cacheControlFamily,
  fpgaFamily,
  kernelHintFamily,
  loopControlFamily,
];

/** The command loads this file at the first call, so a module without extensions must cause none. */
export const builtInExtensions = (): BuiltInExtension[] => families.flat();
