/** Iterated hashes, with far fewer iterations than in use. */
import { createCipheriv, createECDH, createHmac, pbkdf2Sync } from "node:crypto";
import { crc32 } from "node:zlib";
import { type Attack, type Password, planted, plantedBase } from "./crack.ts";
import { type Mode, bigWords, decoys, hash, littleWords, plainBases } from "./fast-modes.ts";

const iterations = 3;

function candidates(count = 21, localSize = 32): Pick<Attack, "bases" | "localSize"> {
  return { bases: plainBases(decoys(count, plantedBase(count), planted)), localSize };
}

function passes(name: string, loopCount: number, finders = ["comp"]): Pick<Attack, "iterated" | "finders"> {
  return { iterated: { name, loopCount }, finders: finders.map((kind) => `${name}_${kind}`) };
}

const filler = (length: number): Buffer => pbkdf2Sync("filler", "", 1, length, "sha256");
const swapped = (bytes: Buffer): Buffer => Buffer.from(bytes).swap32();

function md5crypt(password: Password): Attack {
  const salt = "saltsalt";
  const rounds = 50;
  let start = "";
  for (let bits = password.length; bits > 0; bits >>= 1) start += bits & 1 ? "\0" : password[0];
  let digest = hash(
    "md5",
    password,
    "$1$",
    salt,
    hash("md5", password, salt, password).subarray(0, password.length),
    start,
  );
  for (let round = 0; round < rounds; round++)
    digest = hash(
      "md5",
      round % 2 ? password : digest,
      round % 3 ? salt : "",
      round % 7 ? password : "",
      round % 2 ? digest : password,
    );
  return {
    ...candidates(),
    digest: littleWords(digest),
    salt: Buffer.from(salt),
    stateBytes: 16,
    ...passes("m00500", rounds),
  };
}

/** From libxcrypt. */
const bcryptHashes: Record<Password, string> = {
  password: "$2b$04$abcdefghijklmnopqrstuughE8Ev8uGFaUgY2cNEySvxngrb/Jzdm",
  passwork: "$2b$04$abcdefghijklmnopqrstuuJG2fUc8ZGOg07kBz7DOq7a9UoQ3iV36",
};

function bcrypt(password: Password): Attack {
  const usual = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  const decode = (text: string): Buffer =>
    Buffer.from(
      text.replace(/./g, (digit) => usual[`./${usual}`.indexOf(digit)]!),
      "base64",
    );
  const [, , cost, rest] = bcryptHashes[password].split("$");
  const [salt, digest] = [swapped(decode(rest!.slice(0, 22))), bigWords(decode(rest!.slice(22)))];
  return { ...candidates(7, 8), digest, salt, stateBytes: 4240, ...passes("m03200", 2 ** Number(cost)) };
}

function keePass(password: Password): Attack {
  const [seed, transformSeed, start, vector] = [
    filler(32),
    filler(64).subarray(32),
    filler(96).subarray(64),
    filler(16),
  ];
  let key = hash("sha256", hash("sha256", password));
  for (let round = 0; round < iterations; round++) key = createCipheriv("aes-256-ecb", transformSeed, null).update(key);
  const encrypted = createCipheriv("aes-256-cbc", hash("sha256", seed, hash("sha256", key)), vector).update(start);
  // The start of `keepass_t`, for version 2 with AES and no key file.
  const fields = Buffer.concat([Buffer.alloc(44), seed, transformSeed, vector, encrypted]);
  fields.writeUInt32BE(2);
  return {
    ...candidates(),
    digest: bigWords(start),
    extraSalt: fields.swap32(),
    stateBytes: 32,
    ...passes("m13400", iterations),
  };
}

function veraCrypt(password: Password): Attack {
  const salt = filler(64);
  const header = filler(448);
  header.write("VERA");
  header.writeUInt32BE(crc32(header.subarray(192)), 8);
  const extraSalt = Buffer.alloc(4760);
  extraSalt.set(
    createCipheriv("aes-256-xts", pbkdf2Sync(password, salt, iterations, 64, "sha512"), Buffer.alloc(16)).update(
      header,
    ),
  );
  extraSalt.write("VERA", 644);
  // Iterations for each step of the personal multiplier, which no pass here reaches.
  extraSalt.writeUInt32LE(1000, 4748);
  return { ...candidates(), salt, extraSalt, stateBytes: 904, ...passes("m13721", iterations - 1) };
}

function electrum(password: Password): Attack {
  const prime = 2n ** 256n - 2n ** 32n - 977n;
  const order = 0xfffffffffffffffffffffffffffffffebaaedce6af48a03bbfd25e8cd0364141n;
  const numberOf = (bytes: Buffer): bigint => BigInt(`0x${bytes.toString("hex")}`);
  const bytesOf = (value: bigint): Buffer => Buffer.from(value.toString(16).padStart(64, "0"), "hex");
  const multipleOfKey = (factor: bigint, format: "compressed" | "uncompressed"): Buffer => {
    const curve = createECDH("secp256k1");
    curve.setPrivateKey(bytesOf((factor * numberOf(filler(32))) % order));
    return curve.getPublicKey(null, format);
  };
  const table = [1n, 3n, 5n, 7n].flatMap((factor) => {
    const point = multipleOfKey(factor, "uncompressed");
    const y = numberOf(point.subarray(33));
    return [numberOf(point.subarray(1, 33)), y, prime - y].map((value) => bytesOf(value).reverse());
  });
  const data = filler(100);
  const extraSalt = Buffer.concat([...table, data], 384 + 16384 + 4);
  extraSalt.writeUInt32LE(data.length, extraSalt.length - 4);
  const shared = multipleOfKey(numberOf(pbkdf2Sync(password, "", iterations, 64, "sha512")), "compressed");
  const digest = bigWords(createHmac("sha256", hash("sha512", shared).subarray(32)).update(data).digest());
  return { ...candidates(13, 16), digest, extraSalt, stateBytes: 256, ...passes("m21700", iterations - 1) };
}

/** Both a handshake and a PMKID. */
function wpa(password: Password): Attack {
  const [network, expansion, frame] = [Buffer.from("network"), filler(100), filler(120)];
  const master = pbkdf2Sync(password, network, iterations, 32, "sha1");
  const digest = bigWords(createHmac("sha1", master).update(filler(20)).digest());
  const key = createHmac("sha1", master).update(expansion).digest();
  const code = createHmac("sha1", key.subarray(0, 16)).update(frame).digest();
  // The fields of `wpa_t`, by offset.
  const extraSalt = Buffer.concat([network], 700);
  extraSalt.writeUInt32LE(network.length, 64);
  extraSalt.writeUInt32LE(1, 84);
  extraSalt.set(filler(20), 104);
  extraSalt.set(swapped(code.subarray(0, 16)), 168);
  extraSalt.writeUInt32LE(2, 216);
  extraSalt.set(swapped(frame), 220);
  extraSalt.writeUInt32LE(frame.length, 540);
  extraSalt.set(swapped(expansion), 544);
  return { ...candidates(), digest, extraSalt, stateBytes: 120, ...passes("m22000", iterations - 1, ["aux2", "aux4"]) };
}

export const slowModes: Readonly<Record<string, Mode>> = {
  "m00500-optimized": md5crypt,
  "m03200-pure": bcrypt,
  "m13400-pure": keePass,
  "m13721-pure": veraCrypt,
  "m21700-pure": electrum,
  "m22000-pure": wpa,
};
