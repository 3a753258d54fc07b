/** Printing, calls, program-scope variables, work-item functions and unaligned memory. */
import { deepStrictEqual, strictEqual } from "node:assert/strict";
import { type Scenario, buffer, value } from "./scenario.ts";

export const printing: Scenario = {
  source: String.raw`
    kernel void scalars(int i, long l, float f, double d, char c) {
      printf("%d|%5u|%-6x|%#o|%+.3hd|%c|%s|%%\n", i, 42, 255, 8, (short)i, c, "text");
      printf("%ld %lu %hhd\n", l, l, (char)i);
      printf("%f %.2e %g %a %8.3f\n", f, d, d, d, -f);
    }
    kernel void vectors(int i, float f) {
      printf("%v4hld %v2hlf %v3hhu %v2hx %v2ld %.1v2lf\n", (int4)(1, 2, 3, i), (float2)(f, 2), (uchar3)(1, 200, i), (ushort2)(10, i), (long2)(i, 1L << 40), (double2)(f, 3));
    }
    kernel void divergent() { if (get_global_id(0) % 16 == 5) printf("item %d\n", (int)get_global_id(0)); }`,
  cases: {
    scalars(loaded) {
      const values = [
        Int32Array.of(-7),
        BigInt64Array.of(-2n),
        Float32Array.of(1.5),
        Float64Array.of(12345.678),
        Int8Array.of(65),
      ];
      const { printed } = loaded.run({ kernel: "scalars", global: [1], arguments: values.map(value) });
      strictEqual(
        printed,
        "-7|   42|ff    |010|-007|A|text|%\n-2 18446744073709551614 -7\n1.500000 1.23e+04 12345.7 0x1.81cd6c8b43958p+13   -1.500\n",
      );
    },
    vectors(loaded) {
      const { printed } = loaded.run({
        kernel: "vectors",
        global: [1],
        arguments: [Int32Array.of(26), Float32Array.of(0.5)].map(value),
      });
      strictEqual(printed, "1,2,3,26 0.500000,2.000000 1,200,26 a,1a 26,1099511627776 0.5,3.0\n");
    },
    divergent(loaded) {
      const { printed } = loaded.run({ kernel: "divergent", global: [48], arguments: [] });
      deepStrictEqual(printed.trim().split("\n").toSorted(), ["item 21", "item 37", "item 5"]);
    },
  },
};

const tree = (depth: number, item: number): number =>
  depth < 2 ? depth + item : tree(depth - 1, item) + 3 * tree(depth - 2, item);

export const recursion: Scenario = {
  source: `
    int tree(int depth) { return depth < 2 ? depth + get_global_id(0) : tree(depth - 1) + 3 * tree(depth - 2); }
    kernel void recurse(global int *out) { out[get_global_id(0)] = tree(get_global_id(0) % 9); }`,
  cases: {
    "diverges, and reads its work-item's id"(loaded) {
      for (const local of [32, 21]) {
        const out = new Int32Array(3 * local);
        loaded.run({ global: [out.length], local: [local], arguments: [buffer(out)] });
        deepStrictEqual(
          out,
          out.map((_, item) => tree(item % 9, item)),
        );
      }
    },
  },
};

export const launches: Scenario = {
  source: `
    constant int primes[] = {2, 3, 5, 7};
    constant int *global third = &primes[2];
    global int total = 100, zeros[50];
    kernel void variables(global int *out, int n) { total += third[n] + zeros[49]++; *out = total; }

    kernel void places(global uint *out) {
      global uint *mine = out + 21 * get_global_linear_id();
      for (int d = 0; d < 3; d++, mine += 7) {
        mine[0] = get_global_id(d); mine[1] = get_local_id(d); mine[2] = get_group_id(d); mine[3] = get_local_size(d);
        mine[4] = get_enqueued_local_size(d); mine[5] = get_num_groups(d); mine[6] = get_global_size(d);
      }
    }

    typedef struct __attribute__((packed)) { char c; int i; long l; short s; } Packed;
    kernel void unaligned(global Packed *all) { global Packed *p = all + get_global_id(0); p->l += p->i * p->s + p->c; }

    kernel void reverse(global int *data, local int *first, local long *second) {
      local int third[100];
      int i = get_local_id(0), j = get_local_size(0) - 1 - i;
      first[i] = second[i] = third[i] = data[get_global_id(0)];
      barrier(CLK_LOCAL_MEM_FENCE);
      data[get_global_id(0)] = first[j] + second[j] + third[j];
    }`,
  cases: {
    "variables last between launches"(loaded) {
      const out = new Int32Array(1);
      const totals = [0, 1].map(
        (n) => (
          loaded.run({ kernel: "variables", global: [1], arguments: [buffer(out), value(Int32Array.of(n))] }),
          out[0]
        ),
      );
      deepStrictEqual(totals, [105, 113]);
    },
    "groups of unequal size"(loaded) {
      const [global, local, offset] = [
        [11, 5, 3],
        [4, 2, 2],
        [100, 200, 300],
      ];
      const out = new Uint32Array(11 * 5 * 3 * 21);
      loaded.run({ kernel: "places", global, local, offset, arguments: [buffer(out)] });
      const expected = Array.from({ length: out.length / 21 }, (_, item) =>
        [item % 11, Math.floor(item / 11) % 5, Math.floor(item / 55)].flatMap((id, axis) => {
          const [extent, size] = [global[axis]!, local[axis]!];
          const group = Math.floor(id / size);
          return [
            id + offset[axis]!,
            id % size,
            group,
            Math.min(size, extent - group * size),
            size,
            Math.ceil(extent / size),
            extent,
          ];
        }),
      );
      deepStrictEqual([...out], expected.flat());
    },
    "packed structures"(loaded) {
      const data = Buffer.from(Array.from({ length: 15 * 40 }, (_, byte) => byte % 3));
      const expected = Buffer.from(data);
      for (let at = 0; at < data.length; at += 15) {
        const product = Math.imul(data.readInt32LE(at + 1), data.readInt16LE(at + 13));
        expected.writeBigInt64LE(data.readBigInt64LE(at + 5) + BigInt(product + data[at]!), at + 5);
      }
      loaded.run({ kernel: "unaligned", global: [40], arguments: [buffer(data)] });
      deepStrictEqual(data, expected);
    },
    "local arguments and a barrier"(loaded) {
      const data = Int32Array.from({ length: 198 }, (_, index) => index);
      const locals = [99 * 4, 99 * 8].map((size) => ({ kind: "local", size }) as const);
      loaded.run({ kernel: "reverse", global: [198], local: [99], arguments: [buffer(data), ...locals] });
      deepStrictEqual(
        data,
        data.map((_, index) => 3 * (index < 99 ? 98 - index : 296 - index)),
      );
    },
  },
};
