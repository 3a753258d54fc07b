/** Debian 12's IGC reads SPIR-V 1.4 but for two things, which have older spellings that mean the same to it. */
const headerWords = 5;
const imageWrite = 99;
const imageOperandsWord = 4;
/** `SignExtend` and `ZeroExtend`: a write stores the same bits with either. */
const extendBits = 0x3000;
/** `OpPtrEqual` and `OpPtrNotEqual`, to `OpIEqual` and `OpINotEqual`, which it also takes on pointers. */
const comparisons = new Map([
  [401, 170],
  [402, 171],
]);

export function forOlderIgc(spirv: Uint8Array): Uint8Array {
  const words = new Uint32Array(Uint8Array.from(spirv).buffer);
  const kept = [...words.subarray(0, headerWords)];
  for (let at = headerWords; at < words.length;) {
    const instruction = words.subarray(at, (at += Math.max(words[at]! >>> 16, 1)));
    const opcode = instruction[0]! & 0xffff;
    let { length } = instruction;
    if (opcode === imageWrite && length > imageOperandsWord && (instruction[imageOperandsWord]! &= ~extendBits) === 0)
      length = imageOperandsWord;
    kept.push((length << 16) | (comparisons.get(opcode) ?? opcode));
    for (let word = 1; word < length; word++) kept.push(instruction[word]!);
  }
  return new Uint8Array(Uint32Array.from(kept).buffer);
}
