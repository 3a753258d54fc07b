/** What lowering settles about a fragment shader, before its width and its payload are known. */
export interface FragmentFacts {
  /** The slots that it reads, in the order in which their coefficients arrive. */
  readonly attributes: readonly { readonly slot: number; readonly flat: boolean }[];
  /** The binding table starts with this many render targets. */
  readonly targets: number;
  /** Without a colour to write, a null target follows them. */
  readonly writesColor: boolean;
  readonly perSample: boolean;
  readonly runsHelpers: boolean;
  readonly kills: boolean;
  readonly hasSideEffects: boolean;
  readonly writesDepth: boolean;
  readonly writesStencil: boolean;
  readonly writesSampleMask: boolean;
  readonly dualSource: boolean;
}

/** Stands for the place within a point, which no stage passes on. */
export const pointSlot = -1;
export const mostColorAttachments = 8;
export const sampleCounts = [1, 2, 4, 8, 16] as const;
export const colorChannels = 4;
