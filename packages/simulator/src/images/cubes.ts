/** A cube's faces are +x, -x, +y, -y, +z and -z. */
import { clamp } from "./formats.ts";

/** For each face, the axis of a direction along which its columns run, and its sign; then the same for its rows. */
const faceAxes: readonly (readonly [number, number, number, number])[] = [
  [2, -1, 1, -1],
  [2, 1, 1, -1],
  [0, 1, 2, 1],
  [0, 1, 2, -1],
  [0, 1, 1, -1],
  [0, -1, 1, -1],
];

export function faceOf(direction: readonly number[]): number {
  const [x, y, z] = direction.map(Math.abs) as [number, number, number];
  const axis = z >= x && z >= y ? 2 : y >= x ? 1 : 0;
  return 2 * axis + Number(direction[axis]! < 0);
}

/** From 0 to 1 across the face, if `reach` is the direction's length along the face's own axis. */
export function placeOnFace(face: number, direction: readonly number[], reach: number): [number, number] {
  const [columnAxis, columnSign, rowAxis, rowSign] = faceAxes[face]!;
  return [((columnSign * direction[columnAxis]!) / reach + 1) / 2, ((rowSign * direction[rowAxis]!) / reach + 1) / 2];
}

export const projectedOn = (face: number, direction: readonly number[]): [number, number] =>
  placeOnFace(face, direction, Math.abs(direction[face >> 1]!));

/** The pixel of a neighbouring face that lies where this one, just past an edge, would be. */
export function acrossEdge(face: number, column: number, row: number, extent: number): [number, number, face: number] {
  const [columnAxis, columnSign, rowAxis, rowSign] = faceAxes[face]!;
  const direction = [0, 0, 0];
  direction[face >> 1] = face & 1 ? -1 : 1;
  direction[columnAxis] = columnSign * ((2 * column + 1) / extent - 1);
  direction[rowAxis] = rowSign * ((2 * row + 1) / extent - 1);
  const next = faceOf(direction);
  const [x, y] = placeOnFace(next, direction, 1).map((at) => clamp(Math.floor(at * extent), 0, extent - 1));
  return [x!, y!, next];
}
