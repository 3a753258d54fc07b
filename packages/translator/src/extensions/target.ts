/** What extensions may ask about a device. A `Device` of `@spv2gen/machine` is one. */
export interface Target {
  readonly name: string;
  readonly ipVersion: number;
  readonly registerBytes: number;
  readonly registerCounts: readonly number[];
  readonly simdWidths: readonly number[];
  readonly hasInt64: boolean;
  readonly hasDouble: boolean;
  readonly hasBfn: boolean;
  readonly hasBfloat16: boolean;
  readonly hasFloatAtomicAdd: boolean;
  readonly hasDp4a: boolean;
  readonly hasSystolic: boolean;
  readonly systolicLanes: number;
  readonly hasTensorFloat32: boolean;
  readonly has2dBlockMessages: boolean;
  readonly hasImages: boolean;
  readonly hasGraphics: boolean;
  readonly hasRenderTargetRead: boolean;
  readonly hasMediaSampler: boolean;
  readonly hasLoadStoreCache: boolean;
}

export const nativeEverywhere = (): "native" => "native";

export const emulatedEverywhere = (): "emulated" => "emulated";
