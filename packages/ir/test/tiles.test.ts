import fc from "fast-check";
import { expect, test } from "vitest";
import { type Tile, elementsPerLane, holderOf, onNumbers, placeOf, placesOf } from "../src/index.ts";

const shareOf = (tile: Tile, lane: number) =>
  Array.from({ length: elementsPerLane(tile) }, (_, element) => placesOf(tile, element)[lane]!)
    .map(({ row, column }) => `${row},${column}`)
    .join(" ");

// The examples of SPV_INTEL_subgroup_matrix_multiply_accumulate, for the second of four lanes.
test.each([
  [{ rows: 2, columns: 4, pack: 1, run: 1 }, "0,1 1,1"],
  [{ rows: 2, columns: 8, pack: 1, run: 2 }, "0,2 0,3 1,2 1,3"],
  [{ rows: 4, columns: 2, pack: 1, run: 1 }, "0,1 2,1"],
  [{ rows: 4, columns: 4, pack: 2, run: 2 }, "0,1 1,1 2,1 3,1"],
])("a lane's share of %o", (shape, expected) => {
  expect(shareOf({ ...shape, bits: 16, blockWidth: shape.columns, lanes: 4 }, 1)).toBe(expected);
});

test("each element of a matrix has one holder, whose place it is", () => {
  const [size, power] = [fc.integer({ min: 1, max: 20 }), fc.constantFrom(1, 2, 4, 8)];
  const tiles = fc.record({ rows: size, columns: size, blockWidth: size, pack: power, run: power, lanes: power });
  const property = fc.property(tiles, fc.nat(), fc.nat(), (shape, down, across) => {
    const tile = { ...shape, bits: 8 };
    const place = { row: down % tile.rows, column: across % tile.columns };
    const holder = holderOf(onNumbers, tile, place);
    expect(holder.element).toBeLessThan(elementsPerLane(tile));
    expect(placeOf(onNumbers, tile, holder)).toEqual(place);
  });
  fc.assert(property, { seed: 1 });
});
