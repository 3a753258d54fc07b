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

/** Decorations by target. Groups are expanded only when asked for, since expanding them all can be quadratic. */
export class DecorationIndex {
  readonly #direct = new Map<number, AppliedDecoration[]>();
  readonly #groups = new Map<number, GroupUse[]>();

  constructor(words: Uint32Array, instructions: readonly number[]) {
    for (const instruction of instructions) {
      const opcode: SpvOp = words[instruction]! & 0xffff;
      const end = instruction + (words[instruction]! >>> 16);
      const subject = words[instruction + 1]!;
      if (opcode === SpvOp.GroupDecorate || opcode === SpvOp.GroupMemberDecorate) {
        const step = opcode === SpvOp.GroupDecorate ? 1 : 2;
        for (let at = instruction + 2; at < end; at += step)
          append(this.#groups, words[at]!, { group: subject, member: step === 1 ? wholeId : words[at + 1]! });
        continue;
      }
      const onMember =
        opcode === SpvOp.MemberDecorate ||
        opcode === SpvOp.MemberDecorateString ||
        opcode === SpvOp.MemberDecorateIdEXT;
      const member = onMember ? words[instruction + 2]! : wholeId;
      const parameters = instruction + (onMember ? 4 : 3);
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
