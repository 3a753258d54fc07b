import { type Device, findDevice } from "@spv2gen/machine";
import { optimize, promoteAllocas, pruneBlocks, runPasses } from "@spv2gen/optimizer";
import { inputWords, outputWords, randomKernel } from "./random-kernel.ts";
import { generateCode, interpret, simulate } from "./run.ts";

/** Not a multiple of any SIMD width, so the last thread is partly filled. */
const items = 37;

function configurationsOf({ simdWidths, registerBytes }: Device) {
  const budget = (simd: number) => ({ simd, registerBudget: (18 * simd * 4) / registerBytes });
  return [
    { optimize: true },
    { optimize: false, simd: simdWidths[0]! },
    { optimize: false, ...budget(32) },
    ...simdWidths.slice(0, -1).map((simd) => ({ optimize: true, ...budget(simd) })),
  ];
}

/** The configurations in which a random kernel's machine code does not do what its IR does. */
export function wrongConfigurations(seed: number, size: number, device = "bmg") {
  const buffers = () => [
    Uint32Array.from({ length: inputWords }, (_, index) => Math.imul(index + seed, 0x9e3779b1) >>> (index % 24)),
    new Uint32Array(items * outputWords),
  ];
  const expected = buffers();
  interpret(randomKernel(seed, size), items, expected);
  return configurationsOf(findDevice(device)).filter(({ optimize: optimizes, ...options }) => {
    const module = randomKernel(seed, size);
    if (optimizes) optimize({ level: 1 }).run(module);
    else for (const func of module.functions) runPasses(func, module, [pruneBlocks, promoteAllocas]);
    const actual = buffers();
    simulate(generateCode(module, options, optimizes, device), items, actual);
    return actual[1]!.some((word, index) => word !== expected[1]![index]);
  });
}
