// Kernels with a little of all that real ones do, so that compiling them calls most of the compiler. They compute nothing
// of use. After a change, rebuild warm-up.spvasm from this file:
//   clang -x cl -O2 -fno-vectorize -fno-slp-vectorize -target spir64 -emit-llvm -c warm-up.cl
//   llvm-spirv warm-up.bc && spv2gen dis --raw-id warm-up.spv | sed "s/^ *//" >warm-up.spvasm
constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
constant float weights[3] = {0.25f, 0.5f, 0.25f};

typedef struct {
  float4 gain;
  int mode;
  uchar shift;
} Settings;

__attribute__((noinline)) static float curve(float x, constant float *table, int mode) {
  switch (mode) {
    case 0: return pow(fabs(x), table[1]) + exp(x);
    case 1: return sqrt(x) / log(x + 2.0f);
    case 5: return sin(x) * atan2(x, table[0]);
    default: return mix(table[clamp((int)floor(x), 0, 7)], round(x), 0.5f);
  }
}

kernel void filter(read_only image2d_t in, write_only image2d_t out, constant float *table, Settings settings, int radius) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  if (at.x >= get_image_width(in) || at.y >= get_image_height(in)) return;
  float4 sum = 0;
  for (int y = -radius; y <= radius; y++)
    for (int x = 0; x < 3; x++) sum += weights[x] * read_imagef(in, nearest, at + (int2)(x - 1, y));
  sum = select(sum, fmax(sum, settings.gain).wzyx, isnan(sum) | (sum < 0));
  sum.x = curve(sum.x, table, settings.mode) + curve(dot(sum, sum), table, settings.shift);
  write_imagef(out, at, clamp(native_recip(sum) - fmin(sum, 2.0f), 0.0f, 1.0f));
}

kernel void count(global const uchar *text, global ulong *hashes, global int *total, local uint *shared, uint length) {
  uint seen[24] = {0};
  size_t id = get_global_id(0);
  ulong hash = hashes[id];
  for (uint i = 0; i < length && text[i] != 0; i++) {
    uint4 letters = convert_uint4(vload4(i, text));
    seen[letters.x % 24] += rotate(letters.y, 7u) ^ (letters.z & ~letters.w);
    hash = (rotate(hash, 13ul) ^ (hash >> 7)) * 31 + seen[i / (length + 1)];
    if (hash < id) break;
  }
  shared[get_local_id(0)] = (short)hash;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(total, min(abs((int)shared[get_group_id(0)]), (uint)get_local_size(0)));
  hashes[id] = hash + convert_uchar_sat((float)hash);
}
