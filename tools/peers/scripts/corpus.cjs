#!/usr/bin/env node
// Builds the compute corpus: OpenCL C from Debian packages, compiled to SPIR-V that passes spirv-val.
// `npm run peers` runs it after setup. Needs root. Incremental; SPV2GEN_JOBS limits the parallel compilers.
// Output, under $SPV2GEN_PEERS/corpus:
//   piglit/GROUP/NAME.spv   beside NAME.cl or NAME.program_test, whose [test] sections hold the expected values
//   apps/APP/NAME.spv       kernels of real applications, without expected values
//   manifest.tsv            suite, name, bytes, kernels, recipe, source, flags (as JSON); a module's file is SUITE/NAME.spv
//   unbuilt.tsv             suite, name, reason
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { createHash } = require("node:crypto");
const { execFile, execFileSync } = require("node:child_process");
const execute = require("node:util").promisify(execFile);

const cache = process.env.XDG_CACHE_HOME || path.join(os.homedir(), ".cache");
const peers = path.resolve(process.env.SPV2GEN_PEERS || path.join(cache, "spv2gen/peers"));
const output = path.join(peers, "corpus");

const read = (file) => fs.readFileSync(file, "latin1");
const stem = (file) => path.parse(file).name;
const filesUnder = (folder) =>
  fs
    .readdirSync(folder, { recursive: true })
    .sort()
    .map((file) => path.join(folder, file));
const defines = (values) => Object.entries(values).map(([name, value]) => `-D${name}=${value}`);

function write(file, text) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  if (!fs.existsSync(file) || read(file) !== text) fs.writeFileSync(file, text, "latin1");
  return file;
}

// Downloads a package through the peer root and unpacks the members that match; returns their folder.
function unpack(name, ...patterns) {
  const folder = path.join(output, "packages", name);
  if (fs.existsSync(path.join(folder, "version"))) return folder;
  const root = path.join(peers, "root");
  const download = fs.mkdtempSync(path.join(root, "tmp/download-"));
  try {
    const inRoot = `/${path.relative(root, download)}`;
    execFileSync("chroot", [root, "env", "-C", inRoot, "apt-get", "download", "-qq", name], { stdio: "pipe" });
    const deb = path.join(download, fs.readdirSync(download)[0]);
    fs.mkdirSync(folder, { recursive: true });
    const extract = 'dpkg-deb --fsys-tarfile "$1" | tar -x -C "$2" --wildcards "${@:3}"';
    execFileSync("bash", ["-o", "pipefail", "-c", extract, "unpack", deb, folder, ...patterns]);
    write(path.join(folder, "version"), execFileSync("dpkg-deb", ["-f", deb, "Version"]));
  } finally {
    fs.rmSync(download, { recursive: true });
  }
  return folder;
}

// The C strings of a package's shared library: some programs keep their kernels' source there.
function libraryStrings(name, library) {
  const file = filesUnder(unpack(name, `*/${library}.so.*`)).find(
    (f) => f.includes(".so.") && fs.lstatSync(f).isFile(),
  );
  return read(file)
    .split("\0")
    .filter((text) => text.length > 150 && text.includes("\n"));
}

function* piglit() {
  const folder = unpack("piglit", "*/tests/cl/program/execute/*", "*/generated_tests/cl/*");
  for (const test of filesUnder(folder).filter((file) => /\.(cl|program_test)$/.test(file))) {
    const text = read(test);
    if (!text.includes("arg_out")) continue;
    const setting = (key) => text.match(new RegExp(`^\\s*${key}\\s*:\\s*([^#\\n]*)`, "m"))?.[1].trim();
    const separateSource = setting("program_source_file");
    const source = separateSource ? path.join(path.dirname(test), separateSource) : test;
    const flags = [
      ...(setting("clc_version_min") === "20" ? ["-cl-std=CL2.0"] : []),
      ...(setting("build_options")?.split(/\s+/) ?? []),
    ];
    const group = path.basename(path.dirname(test));
    for (const file of [test, source]) write(path.join(output, "piglit", group, path.basename(file)), read(file));
    yield { suite: "piglit", name: `${group}/${stem(test)}`, source, flags };
  }
}

function* darktable() {
  for (const source of filesUnder(unpack("darktable", "*/kernels/*")).filter((file) => file.endsWith(".cl")))
    yield { suite: "apps", name: `darktable/${stem(source)}`, source, flags: ["-DINTEL=1"] };
}

// Each program with the number of 32-bit words in its digest.
const hashcatPrograms = {
  "m00000_a0-pure": 4, // MD5 behind the rule engine
  "m00000_a3-optimized": 4, // MD5
  "m00100_a3-optimized": 5, // SHA-1
  "m00500-optimized": 4, // md5crypt
  "m00600_a3-optimized": 16, // BLAKE2b
  "m01000_a1-optimized": 4, // NTLM
  "m01400_a3-pure": 8, // SHA-256
  "m01700_a3-optimized": 16, // SHA-512
  "m03200-pure": 6, // bcrypt
  "m11700_a3-optimized": 8, // Streebog
  "m13100_a3-optimized": 4, // Kerberos, RC4
  "m13400-pure": 4, // KeePass, AES and Twofish
  "m13721-pure": 4, // VeraCrypt
  "m14000_a3-pure": 4, // bit-sliced DES
  "m17200_a3-pure": 4, // PKZIP, with inflate
  "m17400_a3-optimized": 8, // SHA-3
  "m21700-pure": 8, // Electrum, secp256k1
  "m22000-pure": 4, // WPA
  markov_le: 4, // candidate generator
};

function* hashcat() {
  const folder = path.join(unpack("hashcat-data", "*/OpenCL/*"), "usr/share/hashcat/OpenCL");
  // Otherwise every module exports the whole support library, megabytes that no kernel calls.
  const vendorHeader = path.join(folder, "inc_vendor.h");
  write(vendorHeader, read(vendorHeader).replace(/^#define DECLSPEC$/m, "#define DECLSPEC static"));
  for (const [program, digestWords] of Object.entries(hashcatPrograms)) {
    const attack = program.match(/_a(\d)/)?.[1];
    const flags = defines({
      KERNEL_STATIC: 1,
      INCLUDE_PATH: ".",
      "XM2S(x)": "#x",
      "M2S(x)": "XM2S(x)",
      VENDOR_ID: 8,
      DEVICE_TYPE: 4,
      LOCAL_MEM_TYPE: 1,
      VECT_SIZE: 1,
      DGST_R0: 0,
      DGST_R1: 1,
      DGST_R2: 2,
      DGST_R3: 3,
      DGST_ELEM: digestWords,
      ATTACK_EXEC: attack ? 11 : 10,
      ATTACK_KERN: attack ?? 0,
      ATTACK_MODE: attack ?? 0,
      ...(program.startsWith("m03200") && { FIXED_LOCAL_SIZE: 8 }),
      ...(program.startsWith("m13100") && { FIXED_LOCAL_SIZE: 32 }),
    });
    yield { suite: "apps", name: `hashcat/${program}`, source: path.join(folder, `${program}.cl`), flags };
  }
}

function* ffmpeg() {
  for (const text of libraryStrings("libavfilter11", "libavfilter")) {
    const kernel = text.match(/kernel\s+void\s+(\w+)/)?.[1];
    if (!kernel || kernel === "tonemap") continue; // tonemap needs a header that FFmpeg writes at run time
    yield {
      suite: "apps",
      name: `ffmpeg/${kernel}`,
      source: write(path.join(output, "apps/ffmpeg", `${kernel}.cl`), text),
      flags: [],
    };
  }
}

function* x264() {
  const text = libraryStrings("libx264-165", "libx264").find((candidate) => candidate.includes("kernel void"));
  yield {
    suite: "apps",
    name: "x264/lookahead",
    source: write(path.join(output, "apps/x264/lookahead.cl"), text),
    flags: [],
  };
}

// LLVM's optimiser can invent types that SPIR-V lacks (i4, 32-lane vectors), so its vectorisers are always off.
// The first recipe that gives a valid module wins. The second keeps integers to native widths (the spirv64 target),
// and splits edges because llvm-spirv repeats a phi's parent when several cases of a switch share a target.
const commonFlags = [
  "-x",
  "cl",
  "-cl-std=CL1.2",
  "-emit-llvm",
  "-c",
  "-w",
  "-Wno-incompatible-pointer-types",
  "-fno-vectorize",
  "-fno-slp-vectorize",
  "-mllvm",
  "-disable-vector-combine",
  "-Dinline=static inline", // a C99 inline function that is not inlined would be left as an unresolved import
];
const recipes = {
  O2: { clang: ["-O2", "-target", "spir64"] },
  "O2-repaired": { clang: ["-O2", "-target", "spirv64"], passes: "break-crit-edges" },
  O0: { clang: ["-O0", "-target", "spir64"] },
};
const tool = (name, ...args) => execute(path.join(peers, "bin", name), args, { maxBuffer: 1 << 26 });

function countKernels(bytes) {
  const opEntryPoint = 15;
  let kernels = 0;
  for (let at = 20; at < bytes.length; at += 4 * bytes.readUInt16LE(at + 2))
    if (bytes.readUInt16LE(at) === opEntryPoint) kernels++;
  return kernels;
}

async function compile({ source, flags }, spv) {
  const bitcode = `${spv}.bc`;
  let reason;
  for (const [recipe, { clang, passes }] of Object.entries(recipes)) {
    try {
      await tool("clang", ...commonFlags, ...clang, ...flags, source, "-o", bitcode);
      if (passes) await tool("opt", `-passes=${passes}`, bitcode, "-o", bitcode);
      await tool("llvm-spirv", bitcode, "-o", spv);
      await tool("spirv-val", spv);
      const bytes = fs.readFileSync(spv);
      return { bytes: bytes.length, kernels: countKernels(bytes), recipe };
    } catch (failure) {
      if (!failure.stderr && !failure.signal) throw failure;
      reason ??= (failure.stderr.match(/error: (.*)/i)?.[1] ?? failure.stderr.split("\n")[0]) || failure.signal;
      fs.rmSync(spv, { force: true });
    } finally {
      fs.rmSync(bitcode, { force: true });
    }
  }
  return { reason };
}

async function build(modules) {
  const stateFile = path.join(output, "state.json");
  const state = fs.existsSync(stateFile) ? JSON.parse(read(stateFile)) : {};
  const toolchain = [(await tool("clang", "--version")).stdout, commonFlags, recipes];
  const queue = [...modules];
  async function work() {
    for (let module; (module = queue.shift());) {
      const id = `${module.suite}/${module.name}`;
      const spv = path.join(output, `${id}.spv`);
      const key = createHash("sha256")
        .update(JSON.stringify([toolchain, module.flags, read(module.source)]))
        .digest("hex");
      if (state[id]?.key !== key || !(state[id].reason || fs.existsSync(spv))) {
        fs.mkdirSync(path.dirname(spv), { recursive: true });
        state[id] = { key, ...(await compile(module, spv)) };
        write(stateFile, JSON.stringify(state));
      }
      Object.assign(module, state[id]);
    }
  }
  await Promise.all(Array.from({ length: Number(process.env.SPV2GEN_JOBS) || os.availableParallelism() }, work));

  const table = (columns, rows) =>
    [columns, ...rows.map((row) => columns.map((c) => row[c]))].map((cells) => `${cells.join("\t")}\n`).join("");
  const built = modules
    .filter((module) => !module.reason)
    .map((module) => ({
      ...module,
      source: path.relative(output, module.source),
      flags: JSON.stringify(module.flags),
    }));
  const columns = ["suite", "name", "bytes", "kernels", "recipe", "source", "flags"];
  write(path.join(output, "manifest.tsv"), table(columns, built));
  write(
    path.join(output, "unbuilt.tsv"),
    table(
      ["suite", "name", "reason"],
      modules.filter((module) => module.reason),
    ),
  );
  console.log(`${built.length} of ${modules.length} modules are in ${output}`);
}

if (!fs.existsSync(path.join(peers, "bin/clang"))) {
  console.error("the peer tools are missing: run npm run peers");
  process.exit(1);
}
void build([...darktable(), ...hashcat(), ...ffmpeg(), ...x264(), ...piglit()]);
