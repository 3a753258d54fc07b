/** Hashes whose one kernel loops over amplifiers. */
import { createCipheriv, createHash } from "node:crypto";
import {
  type Attack,
  type Password,
  type Runner,
  candidateBuffer,
  planted,
  plantedAmplifier,
  plantedBase,
} from "./crack.ts";

export type Mode = (password: Password, loaded: Runner) => Attack;

const baseCount = 77;
const localSize = 64;
const [front, back] = [planted.slice(0, 4), planted.slice(4)];

export const hash = (algorithm: string, ...parts: readonly (string | Uint8Array)[]): Buffer =>
  parts.reduce((state, part) => state.update(part), createHash(algorithm)).digest();
export const littleWords = (bytes: Buffer, order = [0, 1, 2, 3]): number[] =>
  order.map((index) => bytes.readUInt32LE(4 * index));
export const bigWords = (bytes: Buffer, order = [0, 1, 2, 3]): number[] =>
  order.map((index) => bytes.readUInt32BE(4 * index));

/** `count` words, with `word` at `place`. The others have `length` characters, or from 3 to 12. */
export function decoys(count: number, place: number, word: string, length?: number): string[] {
  return Array.from({ length: count }, (_, index) =>
    index === place
      ? word
      : hash("md5", String(index))
          .toString("hex")
          .slice(0, length ?? 3 + (index % 10)),
  );
}

export const plainBases = (words: readonly string[]): Attack["bases"] =>
  words.map((word) => ({ words: Buffer.from(word), length: word.length }));

/** There are kernels for many digests and for a single one; optimized ones also for each length of password. */
const pure = (name: string): string[] => [`${name}_mxx`, `${name}_sxx`];
const optimized = (name: string): string[] =>
  ["m04", "m08", "m16", "s04", "s08", "s16"].map((kind) => `${name}_${kind}`);

interface Block {
  readonly bigEndian?: boolean;
  /** The byte after the password, and the word that holds its length in bits. */
  readonly padding?: number;
  readonly lengthWord?: number;
}

/** The host pads each base as the hash does, and leaves out the first four characters. */
function maskAttack(
  finders: string[],
  digest: number[],
  { bigEndian, padding = 0, lengthWord }: Block = {},
  count = 4,
): Attack {
  const ordered = (bytes: Buffer): Buffer => (bigEndian ? bytes.swap32() : bytes);
  const bases = decoys(baseCount, plantedBase(baseCount), back, back.length).map((rest) => {
    const words = Buffer.alloc(64);
    words.write(rest, front.length);
    words[planted.length] = padding;
    ordered(words);
    if (lengthWord) words.writeUInt32LE(8 * planted.length, 4 * lengthWord);
    return { words, length: planted.length };
  });
  const bytes = ordered(Buffer.from(decoys(count, plantedAmplifier, front, front.length).join("")));
  return { bases, localSize, amplifiers: { count, bytes }, digest, finders };
}

/** The optimized kernels skip the final addition of the hash's initial state. */
const less = (words: readonly number[], initial: readonly number[]): number[] =>
  words.map((word, index) => (word - initial[index]!) >>> 0);
const [initialA, initialB, initialC, initialD, initialE] = [0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0];
const md4Words = (digest: Buffer): number[] =>
  less(littleWords(digest, [0, 3, 2, 1]), [initialA, initialD, initialC, initialB]);

/** From OpenSSL, as Node no longer has MD4. */
const ntlm: Record<Password, string> = {
  password: "8846f7eaee8fb117ad06bdd830b7586c",
  passwork: "e47434e12f4402421263ad8762cabcdf",
};

/** From libgcrypt. */
const streebog: Record<Password, string> = {
  password: "568c150cc0d9a006cf9c4f280a427686e8f46c543ada3dabe83199dd8fa82141",
  passwork: "28a40c0447feefe51ca8ef7648ad2fd4fae1b7f74936caa0dc0a28b2c1c16d72",
};

/** DES's initial permutation, with the first bit of each half lowest and the second half first. */
function permuted(block: Buffer): Buffer {
  const bytes = Buffer.alloc(8);
  for (let row = 0; row < 8; row++)
    for (let column = 0; column < 8; column++)
      bytes[row ^ 4]! |= ((block[7 - column]! >> (7 - (row < 4 ? 2 * row + 1 : 2 * row - 8))) & 1) << column;
  return bytes;
}

function bitSlicedDes(password: Password, loaded: Runner): Attack {
  const plaintext = Buffer.from("8 bytes.");
  const ciphertext = createCipheriv("des-ede3", password.repeat(3), null).update(plaintext);
  const attack = maskAttack(pure("m14000"), [...littleWords(permuted(ciphertext), [0, 1]), 0, 0], {}, 32);
  const bytes = new Uint8Array(128);
  const buffers = [attack.amplifiers!.bytes, bytes];
  loaded.run({ kernel: "m14000_tm", global: [32], arguments: buffers.map((data) => ({ kind: "buffer", data })) });
  return { ...attack, amplifiers: { count: 32, bytes }, precomputedSalt: permuted(plaintext) };
}

function withRules(password: Password): Attack {
  // Each rule is up to 32 commands: a letter, and its argument in the next byte.
  const rules = [["c"], ["r", "$1"], ["l", "r", "$d"], ["d", "]"]];
  const bytes = Buffer.alloc(rules.length * 128);
  rules.forEach((rule, index) => rule.forEach((command, place) => bytes.write(command, index * 128 + place * 4)));
  const bases = plainBases(decoys(baseCount, plantedBase(baseCount), "ROWssAP"));
  return {
    bases,
    localSize,
    amplifiers: { count: rules.length, bytes },
    digest: littleWords(hash("md5", password)),
    finders: pure("m00000"),
  };
}

function combined(password: Password): Attack {
  const seconds = decoys(4, plantedAmplifier, back).map((word) => ({
    words: Buffer.from(`${word}\x80`, "latin1"),
    length: word.length,
  }));
  return {
    bases: plainBases(decoys(baseCount, plantedBase(baseCount), front)),
    localSize,
    amplifiers: { count: seconds.length, bytes: candidateBuffer(seconds) },
    digest: md4Words(Buffer.from(ntlm[password], "hex")),
    finders: ["m01000_m04", "m01000_s04"],
  };
}

function sha512Words(password: Password): number[] {
  const digest = hash("sha512", password);
  const states = [digest.readBigUInt64BE(56) - 0x5be0cd19137e2179n, digest.readBigUInt64BE(24) - 0xa54ff53a5f1d36f1n];
  return [...new Uint32Array(BigUint64Array.from(states).buffer)];
}

const shaBlock = { bigEndian: true, padding: 0x80, lengthWord: 15 };

export const fastModes: Readonly<Record<string, Mode>> = {
  "m00000_a0-pure": withRules,
  // Its single-digest kernels need an order of digest words that the corpus is not built with.
  "m00000_a3-optimized": (password) =>
    maskAttack(optimized("m00000").slice(0, 3), md4Words(hash("md5", password)), { padding: 0x80, lengthWord: 14 }),
  "m00100_a3-optimized": (password) =>
    maskAttack(
      optimized("m00100"),
      less(bigWords(hash("sha1", password), [3, 4, 2, 1]), [initialD, initialE, initialC, initialB]),
      shaBlock,
    ),
  "m00600_a3-optimized": (password) =>
    maskAttack(optimized("m00600"), littleWords(hash("blake2b512", password), [1, 0, 3, 2])),
  "m01000_a1-optimized": combined,
  "m01400_a3-pure": (password) => maskAttack(pure("m01400"), bigWords(hash("sha256", password)), { bigEndian: true }),
  "m01700_a3-optimized": (password) => maskAttack(optimized("m01700"), sha512Words(password), shaBlock),
  "m11700_a3-optimized": (password) =>
    maskAttack(optimized("m11700"), littleWords(Buffer.from(streebog[password], "hex").reverse()), { padding: 1 }),
  "m14000_a3-pure": bitSlicedDes,
  "m17400_a3-optimized": (password) =>
    maskAttack(optimized("m17400"), littleWords(hash("sha3-256", password), [6, 7, 4, 5]), { padding: 6 }),
};
