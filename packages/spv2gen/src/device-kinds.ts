/** One device of each kind. */
export const kindsOfDevice: readonly string[] = ["skl", "tgllp", "dg2", "mtl", "pvc", "bmg", "lnl-m", "ptl"];
