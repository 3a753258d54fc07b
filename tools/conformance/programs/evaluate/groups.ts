/** What the instructions across a subgroup or a work-group mean. */
import { bitsOf, numberOf } from "../floats.ts";
import { type Data, type Operation, demand } from "../program.ts";
import { type Scalar, elementOf, partsOf } from "../types.ts";
import { type Value, known } from "./memory.ts";
import { combinations, elementsOf } from "./operations.ts";

/** An active work-item: its place in the subgroup or work-group, and its operands after the scope. */
export interface Member {
  readonly lane: number;
  readonly operands: readonly Value[];
}

/** Sums of such floats are exact in any order, even as halves. */
export const largestGroupFloat = 7;

function identityOf(suffix: string, { bits }: Scalar): bigint {
  if (suffix === "FMin" || suffix === "FMax") return bitsOf(bits, suffix === "FMin" ? Infinity : -Infinity);
  if (suffix === "SMin" || suffix === "SMax") return (1n << BigInt(bits - 1)) - (suffix === "SMin" ? 1n : 0n);
  if (suffix === "UMin" || suffix.endsWith("And")) return BigInt.asUintN(bits, -1n);
  return suffix === "IMul" ? 1n : 0n;
}

function combine({ type, combination }: Operation, suffix: string, members: readonly Member[]): Data[] {
  const element = elementOf(type);
  const widths = { from: element.bits, to: element.bits, decorations: undefined };
  const step = (total: bigint, bits: bigint): bigint => {
    const value = element.kind === "float" ? numberOf(element.bits, bits) : 0;
    demand(Object.is(value, value | 0) && Math.abs(value) <= largestGroupFloat, "the order of floats does not matter");
    return BigInt.asUintN(element.bits, combinations[suffix]!(widths, total, bits, 0n));
  };
  const identity = (type.kind === "vector" ? partsOf(type) : [type]).map(() => identityOf(suffix, element));
  const clusterOf = ({ lane, operands }: Member): number =>
    combination === "ClusteredReduce" ? Math.floor(lane / Number(operands[1])) : 0;
  const totals: bigint[][] = [];
  const scanned = members.map((member) => {
    const before = totals[clusterOf(member)] ?? identity;
    const after = elementsOf(member.operands[0]).map((bits, index) => step(before[index]!, bits));
    totals[clusterOf(member)] = after;
    return combination === "ExclusiveScan" ? before : after;
  });
  const results = combination!.endsWith("Scan") ? scanned : members.map((member) => totals[clusterOf(member)]!);
  return results.map((elements) => (type.kind === "vector" ? elements : elements[0]));
}

function valueOfLane(members: readonly Member[], lane: number): Value {
  const source = members.find((member) => member.lane === lane);
  return source?.operands[0];
}

const firstOf = ({ operands }: Member): bigint => known(operands[0]);
const secondOf = ({ operands }: Member): number => Number(known(operands[1]));

/** A shuffle from a work-item that is not there gives `undefined`. */
const exchanges: Readonly<Record<string, (self: Member, members: readonly Member[]) => Value>> = {
  All: (_, members) => BigInt(members.every(firstOf)),
  Any: (_, members) => BigInt(members.some(firstOf)),
  AllEqual: (self, members) => BigInt(members.every((member) => firstOf(member) === firstOf(self))),
  Elect: (self, members) => BigInt(self === members[0]),
  Ballot(_, members) {
    const mask = members.reduce((sum, member) => sum | (firstOf(member) << BigInt(member.lane)), 0n);
    return [mask, 0n, 0n, 0n];
  },
  BroadcastFirst: (_, members) => members[0]!.operands[0],
  Broadcast(self, members) {
    demand(secondOf(self) === secondOf(members[0]!), "all name the same work-item");
    return valueOfLane(members, secondOf(self));
  },
  Shuffle: (self, members) => valueOfLane(members, secondOf(self)),
  ShuffleXor: (self, members) => valueOfLane(members, self.lane ^ secondOf(self)),
  ShuffleUp: (self, members) => valueOfLane(members, self.lane - secondOf(self)),
  ShuffleDown: (self, members) => valueOfLane(members, self.lane + secondOf(self)),
};

export function acrossMembers(operation: Operation, members: readonly Member[]): Value[] {
  const suffix = operation.name.replace(/^OpGroup(NonUniform)?/, "");
  if (operation.combination !== undefined) return combine(operation, suffix, members);
  return members.map((member) => exchanges[suffix]!(member, members));
}
