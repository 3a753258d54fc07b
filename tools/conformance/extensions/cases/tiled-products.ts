import type { ExtensionCase } from "../case.ts";
import { tiledProduct } from "../tiled-product.ts";

export const cases: readonly ExtensionCase[] = [
  tiledProduct({ rows: 8, columns: 16, step: 16, style: "ahead" }),
  { ...tiledProduct({ rows: 16, columns: 32, step: 32, style: "prefetching" }), slow: true },
  { ...tiledProduct({ rows: 16, columns: 16, step: 16, style: "cooperative" }), slow: true },
];
