export const comparisons = {
  never: (): boolean => false,
  less: (given: number, stored: number): boolean => given < stored,
  equal: (given: number, stored: number): boolean => given === stored,
  "less-or-equal": (given: number, stored: number): boolean => given <= stored,
  greater: (given: number, stored: number): boolean => given > stored,
  "not-equal": (given: number, stored: number): boolean => given !== stored,
  "greater-or-equal": (given: number, stored: number): boolean => given >= stored,
  always: (): boolean => true,
} satisfies Record<string, (given: number, stored: number) => boolean>;

export type Comparison = keyof typeof comparisons;
