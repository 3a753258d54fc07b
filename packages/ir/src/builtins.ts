/** The routines of the built-in library, which `Op.Builtin` calls. All are pure and elementwise. */
export enum Builtin {}
