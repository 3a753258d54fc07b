/** The forms that we emit and IGC does not, by family, each with what allows it. `formOf` spells the names. */

export interface Family {
  readonly name: string;
  readonly forms: RegExp;
  readonly source: string;
}

/** In a pattern, `INT` is a general register's integer of at most 32 bits, with any stride. */
function family(name: string, patterns: readonly string[], source: string): Family {
  return { name, forms: new RegExp(`^(?:${patterns.join("|").replaceAll("INT", "[bwd](?:<\\d>)?")})$`), source };
}

const mesaOutput = "Mesa 26.2's code for bmg";

export const families: readonly Family[] = [
  family(
    "a 32-bit immediate as a shift's count",
    ["(shl|shr|asr|rol) d = INT, #d", "(shl|shr|asr) q = (q|d|d<2>), #d"],
    `${mesaOutput} has shl, shr and asr of d and shl and shr of q by a :ud immediate; IGC has rol d, d, d, and each of these by a :w`,
  ),
  family(
    "bytes, words and strided dwords as sources of a dword result",
    ["add( \\(condition\\))? d = INT, (#d|[wd](<2>)?)", "shl d = INT, d", "sel d = d<2>, #d", "mov d(<2>)? = (INT|#d)"],
    "vISA's ADD, SHL, SEL and MOV take every integer type; Mesa's has_subdword_integer_region_restriction limits regions only if the destination's pitch is under 4 bytes",
  ),
  family(
    "add3 of words, dwords and immediates",
    ["add3 d = (#w|-?[wd](<2>)?), -?[wd](<2>)?, (#w|-?d|w<2>)"],
    "vISA's ADD3 takes W and D with modifiers; two immediates are allowed by vISA's hasImmOnSrc0Src2ForAlign1Ternary and Mesa's brw_alu3",
  ),
  family(
    "mad of a dword and a word",
    ["mad d = (#w|-?[wd](<2>)?), d, (#w|w|w<2>)"],
    "vISA's isGoodAlign1TernarySrc asks only for a word as src2 and no modifier on a dword src1, and fixAlign1TernaryInst keeps two immediates from Xe on; IGC has mad d, w<2>, d, w<2>",
  ),
  family(
    "bfn of dwords with a 16-bit immediate",
    ["bfn d = (#w, d, d|d, d, #w)"],
    `${mesaOutput} has a :uw src0 with a :ud result; vISA's BFN takes immediate16, and fixBfnInst moves only a signed one`,
  ),
  family(
    "saturating sums",
    ["add \\(sat\\) d = d, -?d"],
    "Mesa's nir_op_iadd_sat, and brw_fs_lower_sub_sat, which also subtracts in two halves so that nothing negates the most negative number",
  ),
  family(
    "clamps to an integer type's range",
    ["add \\(sat\\) d = d, #d", "mov \\(sat\\) (b<4>|w<2>) = d"],
    "vISA's ADD and MOV take saturation with every integer type",
  ),
  family(
    "shifts that negate a source or set a flag",
    ["shl [dq] = -d, #d", "shr d = d, -d", "(shr|asr) \\(condition\\) d = d, #d"],
    "vISA's SHL and SHR take arithmetic modifiers, and Mesa's can_do_cmod lists shr and asr",
  ),
  family(
    "carries and borrows",
    ["addc d = d, #d", "subb d = d, #?d", "add3 d = -accumulator d, d, -d"],
    "vISA's ADDC and SUBB take immediates, and fixAddcSubb treats the two alike; IGC negates an accumulator in add d and in add3 w",
  ),
  family(
    "inverted sources of logic",
    ["(and|or|xor)( \\(condition\\))? d = (-d, -?d(<2>)?|d(<2>)?, -d)"],
    `${mesaOutput} has and and or with an inverted source; its resolve_inot_sources inverts either source of all three`,
  ),
  family(
    "xor that sets a flag",
    ["xor \\(condition\\) d = d, #?d"],
    "Mesa's can_do_cmod lists xor; IGC has and and or so",
  ),
  family(
    "averages of dwords",
    ["avg d = d, #?d"],
    "vISA's AVG takes every integer of up to 32 bits; Mesa's nir_op_irhadd and nir_op_urhadd",
  ),
  family("fbl of a dword", ["fbl d = d"], mesaOutput),
  family(
    "modifiers on float sources",
    [
      "mad f = -?f, -?f, -?f",
      "mad df = -?df, -?df, -?df",
      "(cmp \\(condition\\)|sel|sel \\(condition\\)) f = -?f, -?f",
      "(cmp \\(condition\\)|sel|mul) df = -?df, -?df",
      "(math\\.inv|rndd) f = -f",
      "mov (df = -f<2>|f<2> = -df|f = -hf<2>)",
    ],
    `vISA allows arithmetic modifiers on every source of these; ${mesaOutput} has them in mad, sel, mul df, math.inv and rndd`,
  ),
  family(
    "strided floats that lie as their result does",
    [
      "(add|mul|sel \\(condition\\)) (f<2> = f<2>, f<2>|f<4> = f<4>, f<4>)",
      "(add|mul|(sel|cmp) \\(condition\\)) hf<2> = hf(<2>)?, (hf(<2>)?|#hf)",
      "mov f = hf<2>",
    ],
    `${mesaOutput} has add, mul and sel so in its subgroup scans, and the mov; its special_requirements_for_handling_double_precision_data_types asks no more of cmp`,
  ),
  family(
    "architecture registers as src0",
    ["mov d = (message|state) d", "xor d = flag [wd], d", "xor control d = control d, #d"],
    "IGC reads msg0, sr0 and the flags there with and, and has xor of cr0 by a :w and or of cr0 by a :d",
  ),
  family(
    "vectors for each lane in scratch memory",
    [
      "send\\.ugm \\(16\\) (load|store), (d32(x[2348])?|d64(x[234])?), a32, (cached cached|write back write back), surface state",
      "send\\.ugm \\(32\\) (load|store), (d32(x[234])?|d64(x2)?), a32, (cached cached|write back write back), surface state",
    ],
    "vISA's verifyDataShape allows these shapes, of at most 8 registers, with any address model; IGC has d64x2 on the scratch surface",
  ),
  family(
    "blocks of qwords",
    [
      "send\\.(ugm|slm) \\(1\\) block (load|store), d64(x2)?, (a64, flat|a32, flat)",
      "send\\.ugm \\(1\\) block (load|store), d64, a32, (cached cached|write back write back), surface state",
    ],
    "vISA's verifyDataShape allows a transposed d64 of any length; IGC has d64x3 and d64x4 blocks, and d32 blocks on the scratch surface",
  ),
  family(
    "strided dwords, as the halves of 64-bit integers",
    [
      "add d<2> = INT, (#d|-?INT)",
      "add3 d<2> = (#w|d), -?d, (#w|d)",
      "mad d<2> = d, d, #w",
      "(and|xor|cmp \\(condition\\)) d = d<2>, (#d|d|d<2>)",
      "bfn d = d<2>, d, d",
      "mov d(<2>)? = d<rows>",
    ],
    "Mesa's region rules limit the lanes of dword integers on no device, and vISA's isGoodAlign1TernaryDst allows a stride of 2",
  ),
  family(
    "forms that IGC has for other devices",
    [
      "add d = (-?accumulator d, d|-d, -d)",
      "add q = d(<2>)?, -q",
      "shr q = q, d<2>",
      "sel \\(condition\\) d = d, #d",
      "add( \\(condition\\) f = f, #f| f = -f, -f)",
      "mul( \\(sat\\) f = f, f| f = -f, #?f)",
      "sel( \\(condition\\))? f = -f, #f",
      "cmp \\(condition\\) f = -f, #f",
      "mov (f = df|f<2> = q|hf<2> = f)",
      "or control d = control d, #d",
      "send\\.ts \\(1\\) thread spawner message",
    ],
    "IGC has each, or the same with a strided src0, for at least one of the checked devices, and no rule of vISA's HWConformity or Mesa's brw_eu_validate forbids it on another that has its types",
  ),
  family(
    "the dummy csel",
    ["csel \\(condition\\) (w = w, w, w|f = f, f, f)"],
    "vISA's insertDummyCsel, which IGC uses with 256 registers",
  ),
  family(
    "dot products of bytes",
    ["dp4a d = d, d, d"],
    "IGC's hasHWDp4AddSupport holds from Xe-LP on, and vISA's DP4A takes dwords",
  ),
  family(
    "data-port messages of other widths and sizes",
    [
      "send\\.dc1 \\(1\\) scattered (load|store), 4 bytes, (elements 1+, )?a(32|64)",
      "send\\.dc1 \\(1\\) block load, 16 bytes, a64",
      "send\\.dc1 \\(16\\) scattered (load|store), [12] bytes, a64",
      "send\\.dc1 \\(16\\) scattered atomic (add|subtract|increment|decrement), 4 bytes, a32",
      "send\\.dc0 \\(8\\) scattered store, 4 bytes, a32",
    ],
    "vISA's TranslateSendLdStLegacy.cpp builds each, and sends fewer than 8 lanes as a message of 8",
  ),
  family(
    "load-store cache messages of other widths and caching",
    [
      "send\\.(ugm|slm) \\((1|8|16)\\) (load|store), (d8u32|d16u32|d32(x[234])?|d64(x2)?), a(32|64), CACHINGflat",
      "send\\.(ugm|slm) \\(1\\) block (load|store), (d32(x[2348])?|d64x[23]), a(32|64), CACHINGflat",
      "send\\.(ugm|slm) \\((8|16|32)\\) atomic (add|subtract|increment|decrement), d32, a(32|64), flat",
      "send\\.ugm \\(8\\) (load|store), (d8u32|d32(x[234])?|d64(x2)?), a32, CACHINGsurface state",
      "send\\.ugm \\(1\\) block (load|store), d32, a32, CACHINGsurface state",
    ].map((pattern) => pattern.replace("CACHING", "(cached cached, |cached constant, |write back write back, )?")),
    "vISA's verifyDataShape allows these shapes at any width that the device has, whatever the caching; IGC gives every access on dg2 a caching of its own",
  ),
];

/** OpenCL C that makes IGC emit forms which the corpora do not. */
export const provocation = `
kernel void local_atomics(global int *out, local int *shared) {
  size_t i = get_global_id(0);
  out[i] = atomic_add(shared + out[i + 1], out[i]) + atomic_sub(shared + out[i + 2], out[i + 3]) +
    atomic_inc(shared + out[i + 4]) + atomic_dec(shared + out[i + 5]);
}
__attribute__((intel_reqd_sub_group_size(16))) kernel void global_atomics(global int *out) {
  size_t i = get_global_id(0);
  out[i] = atomic_inc(out + out[i + 1]) + atomic_dec(out + out[i + 2]);
}
`;
