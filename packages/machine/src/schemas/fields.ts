import * as z from "zod/mini";

/** The type checker insists on a schema for every field, so that none is lost on the way. */
export type Shape<Fields> = { [Key in keyof Fields & string]: z.ZodMiniType<Fields[Key]> };

export const recordOf = <Fields>(shape: Shape<Fields>): z.ZodMiniType<Fields> =>
  z.object(shape) as z.ZodMiniType as z.ZodMiniType<Fields>;

export const between = (least: number, most: number): z.ZodMiniInt => z.int().check(z.gte(least), z.lte(most));

export const count: z.ZodMiniType<number> = z.uint32();
export const amount: z.ZodMiniType<number | undefined> = z.optional(between(0, 2 ** 31 - 1));
export const flag: z.ZodMiniType<boolean | undefined> = z.optional(z.boolean());
