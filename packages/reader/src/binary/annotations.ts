import { type Decoration, SpvOp } from "@spv2gen/headers";

/** The `member` of a decoration that applies to a whole id. */
export const wholeId = -1;

/** One decoration as it applies to an id, whether directly or through a group. */
export interface AppliedDecoration {
  readonly decoration: Decoration;
  /** The struct member that it applies to, or `wholeId`. */
  readonly member: number;
  /** The word offset of its first parameter. */
  readonly parameters: number;
  /** The instruction that holds it. */
  readonly instruction: number;
}

interface GroupUse {
  readonly group: number;
  readonly member: number;
}

const none: readonly never[] = [];

function append<Item>(lists: Map<number, Item[]>, id: number, item: Item): void {
  const list = lists.get(id);
  if (list === undefined) lists.set(id, [item]);
  else list.push(item);
}

/** Where in an instruction its decoration is; 0 for one that applies a group. */
export function decorationOffset(opcode: SpvOp): number {
  if (opcode === SpvOp.GroupDecorate || opcode === SpvOp.GroupMemberDecorate) return 0;
  const onMember =
    opcode === SpvOp.MemberDecorate || opcode === SpvOp.MemberDecorateString || opcode === SpvOp.MemberDecorateIdEXT;
  return onMember ? 3 : 2;
}

/** Decorations by target. Groups are expanded only when asked for, since expanding them all can be quadratic. */
export class DecorationIndex {
  readonly #direct = new Map<number, AppliedDecoration[]>();
  readonly #groups = new Map<number, GroupUse[]>();

  constructor(words: Uint32Array, instructions: readonly number[]) {
    for (const instruction of instructions) {
      const opcode: SpvOp = words[instruction]! & 0xffff;
      const end = instruction + (words[instruction]! >>> 16);
      const subject = words[instruction + 1]!;
      const offset = decorationOffset(opcode);
      if (offset === 0) {
        const step = opcode === SpvOp.GroupDecorate ? 1 : 2;
        for (let at = instruction + 2; at < end; at += step)
          append(this.#groups, words[at]!, { group: subject, member: step === 1 ? wholeId : words[at + 1]! });
        continue;
      }
      const member = offset > 2 ? words[instruction + 2]! : wholeId;
      const parameters = instruction + offset + 1;
      append(this.#direct, subject, { decoration: words[parameters - 1]!, member, parameters, instruction });
    }
  }

  of(id: number): readonly AppliedDecoration[] {
    const direct = this.#direct.get(id) ?? none;
    const uses = this.#groups.get(id);
    if (uses === undefined) return direct;
    const inherited = uses.flatMap(({ group, member }) =>
      (this.#direct.get(group) ?? none).map((applied) => (member === wholeId ? applied : { ...applied, member })),
    );
    return [...direct, ...inherited];
  }
}
