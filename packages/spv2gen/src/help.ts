export const overviewHelp = `
Examples:
  spv2gen examples/saxpy.spvasm --device bmg -o saxpy.bin
  spv2gen dis saxpy.bin
  spv2gen run saxpy.bin --global 4 --arg f32:2 --arg 'f32[]:1,2,3,4' --arg 'f32[4]'

For build tools:
  --flagfile=FILE      stands for the arguments in FILE, one a line
  --persistent_worker  serves Bazel's work requests, as JSON on standard input

For the options of a command: spv2gen COMMAND --help`;

/** What follows the options of each command that takes files. */
export const commandHelp: Readonly<Record<string, string>> = {
  compile: `
Examples:
  spv2gen examples/saxpy.spvasm --device bmg -o saxpy.bin
  spv2gen examples/saxpy.spvasm --device tgllp,dg2,bmg -o fat.bin
  spv2gen examples/saxpy.spvasm --device bmg --emit asm --report saxpy.html
  spv2gen examples/rings --link --device bmg --out-dir build --jobs 2 --cache .cache`,
  run: `
Forms of --arg, with the types i8 u8 i16 u16 i32 u32 i64 u64 f16 f32 f64:
  u32:7  f32:1,2,3,4  u8@FILE        a scalar, a vector or a struct, by value
  f32[]:1,2,3  f32[64]  u8[]@FILE    a buffer of values, of zeros, or of a file's bytes
  local:BYTES  null                  local memory; a null pointer
  image2d:4x4:rgba:float             an image, which :VALUES or @FILE may follow
  sampler:clamp_edge:nearest         a sampler, which :normalized may follow

Examples:
  spv2gen run examples/saxpy.spvasm --global 4 --arg f32:2 --arg 'f32[]:1,2,3,4' --arg 'f32[4]'
  spv2gen run examples/rings/*.spvasm --vertices 3 --patch-size 1 --depth-test -o rings.png`,
  dis: `
Examples:
  spv2gen dis saxpy.bin
  spv2gen dis fat.bin --device dg2`,
  asm: `
Examples:
  spv2gen asm examples/saxpy.spvasm -o saxpy.spv
  spv2gen asm examples/scale.asm -o scale.bin`,
};
