/** How a test of an extension is written. Each file in `cases` exports `cases`. */
import type { CompileOptions } from "@spv2gen/compiler";
import type { Device } from "@spv2gen/machine";
import type { Argument, Draw, Launch } from "@spv2gen/simulator";

export type Numbers =
  | Int8Array
  | Uint8Array
  | Int16Array
  | Uint16Array
  | Int32Array
  | Uint32Array
  | BigInt64Array
  | BigUint64Array
  | Float32Array
  | Float64Array;

/** Whether an element that differs from the expected one is right all the same. */
export type Accepts = (actual: number, expected: number, index: number) => boolean;

/** Floats must be the same value: zeros differ by sign, and all NaNs are equal. */
export type CaseArgument = Argument & { readonly expected?: Numbers; readonly accepts?: Accepts | undefined };

export interface CaseLaunch extends Omit<Launch, "arguments"> {
  readonly arguments: readonly CaseArgument[];
  /** What the kernel must print. */
  readonly printed?: string;
  /** The run must fault with this message. */
  readonly fault?: RegExp;
  /** Throws if the results are wrong, for those that the specification leaves partly open. */
  readonly verify?: () => void;
}

/** For a graphics stage, whose results are in the target. */
export interface CaseDraw {
  readonly draw: Draw;
  readonly verify: () => void;
}

/** Text must match each pattern of `has`, and none of `lacks`. */
export interface TextCheck {
  readonly has?: readonly (RegExp | string)[];
  readonly lacks?: readonly (RegExp | string)[];
}

/** A case tests the extensions that its module declares. */
export interface ExtensionCase {
  readonly name: string;
  /** A fragment of assembly, as `moduleText` takes it. It is SPIR-V 1.2 unless it has a `; Version: 1.N` line. */
  readonly source: string | ((device: Device) => string);
  /** Where it applies. By default, wherever none of its extensions is refused. */
  readonly devices?: (device: Device) => boolean;
  /** Whether a device has the hardware for it. By default, whether all its extensions are native there. */
  readonly hardware?: (device: Device) => boolean;
  readonly options?: Omit<CompileOptions, "device">;
  /** Made anew for each run. Several are run in turn on one loaded program. */
  readonly launch?: (device: Device) => CaseLaunch | CaseDraw | readonly CaseLaunch[];
  /** The IR as it is translated, and the compiler's text forms. */
  readonly translated?: TextCheck;
  readonly ir?: TextCheck;
  readonly asm?: (device: Device) => TextCheck;
  /** Throws if our binary is wrong in what no launch shows. */
  readonly inspect?: (binary: Uint8Array, device: Device) => void;
  /** The compiler must refuse the module with this message. */
  readonly refusal?: RegExp;
  /** Where ocloc must build the module, because IGC's binary is the evidence for what the case expects. */
  readonly needsIgc?: (device: Device) => boolean;
  /** Why IGC's binary, though ocloc builds it, does not give the expected values on a device. */
  readonly igcDiffers?: (device: Device) => string | undefined;
  /** It expects what spv2gen promises and the specification does not, so IGC is not tried. */
  readonly isOursAlone?: boolean;
  /** The OpenCL driver refuses its binary, which need only pass `ocloc validate`. */
  readonly isForLevelZero?: boolean;
  /** Only the conformance check runs it. */
  readonly slow?: boolean;
}

const unwrittenByte = 0xcd;

export const input = (data: ArrayBufferView): CaseArgument => ({ kind: "buffer", data });

export const scalar = (data: ArrayBufferView): CaseArgument => ({ kind: "value", data });

/** A buffer that starts as `initial`, and must end as `expected`. */
export function updated(initial: ArrayBufferView, expected: Numbers, accepts?: Accepts): CaseArgument {
  const data = new Uint8Array(initial.buffer, initial.byteOffset, initial.byteLength).slice();
  return { kind: "buffer", data, expected, accepts };
}

/** A buffer that the kernel must fill with `expected`. */
export function output(expected: Numbers, accepts?: Accepts): CaseArgument {
  return updated(new Uint8Array(expected.byteLength).fill(unwrittenByte), expected, accepts);
}

type Excuse = NonNullable<ExtensionCase["igcDiffers"]>;

/** For `igcDiffers`: a fault of the older IGC that builds for Gen9. */
export const onGen9 =
  (reason: string): Excuse =>
  ({ name }) =>
    name === "skl" ? reason : undefined;

/** Gen9's ocloc accepts the names of extensions that it does not act on. */
export const ignoredOnGen9: Excuse = onGen9("Gen9's IGC accepts the extension and ignores it");
