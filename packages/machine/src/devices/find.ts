import { refuse } from "@spv2gen/stage";
import type { Device } from "../device.ts";
import { ipVersionText, parseIpVersion } from "./ip-version.ts";
import { devices } from "./products.ts";

/** What ocloc, now or in the past, knows and we do not: each pattern matches its names, IP versions and PCI ids. */
const otherProducts: readonly (readonly [pattern: RegExp, what: string])[] = [
  [/^(bdw|gen8|8\.0\.0)$/, "Gen8"],
  [/^(icl(lp)?|ehl|jsl|lkf|gen11|11\.[0-2]\.0|0x(8a[57].|4[5e][0457].|9840))$/, "Gen11"],
  [/^((nvl-p|cri)(-[ab]0)?|xe3p(-lpg|-xpc)?|35\.1[01]\.\d+|0x(674[c-f]|6750|d75.|d74[ab]))$/, "Xe3P"],
  [/^(xe-hp(-sdv)?|12\.50\.4)$/, "Xe-HP"],
  [
    /^(dg2-g10-(a0|a1|b0)|dg2-g11-[ab]0|pvc-(sdv|xl-a0p?|xt-(a0|b0|b1))|(mtl-[uh]|arl-h|ptl-h|wcl|nvl-s)-a0|(lnl|nvl-u)-a[01]|0x0bd0)$/,
    "a stepping from before production",
  ],
];

/** The names that ocloc gives to sets of products, and the first parts of products' names. */
const families = /^(gen9|gen12lp|xe[23]?(-(lp|hpg|hpc|hpc-vg|lpg|lpgplus))?|adl|rpl|acm|ats|arl|lnl|nvl)$/;

const pciIdText = (id: number): string => `0x${id.toString(16).padStart(4, "0")}`;

function refuseOtherProduct(spelled: string, subject: string): void {
  const what = otherProducts.find(([pattern]) => pattern.test(spelled))?.[1];
  if (what !== undefined) refuse("unsupported", `${subject} is ${what}, which is not supported`);
}

/** By ocloc's name, IP version (`12.55.8`, or in decimal) or PCI id (`0x56a0`). */
export function findDevice(name: string): Device {
  const typed = name.toLowerCase().replaceAll("_", "-");
  const ipVersion = /^\d{1,9}$/.test(typed) ? Number(typed) : parseIpVersion(typed);
  if (ipVersion !== undefined) return deviceOfIpVersion(ipVersion);
  const pciId = /^0x[\da-f]{1,4}$/.test(typed) ? Number(typed) : undefined;
  const spelled = pciId === undefined ? typed : pciIdText(pciId);
  const device = devices.find((known) =>
    pciId === undefined ? known.name === spelled || known.aliases.includes(spelled) : known.pciIds.includes(pciId),
  );
  if (device) return device;
  refuseOtherProduct(spelled, `device "${name}"`);
  const choices = `the devices are ${devices.map((known) => known.name).join(", ")}`;
  if (families.test(spelled)) refuse("invalid", `"${name}" names a family, not one device; ${choices}`);
  const missing = pciId === undefined ? `named "${name}"` : `with PCI id ${spelled}`;
  return refuse("invalid", `there is no device ${missing}; ${choices}`);
}

export function deviceOfIpVersion(ipVersion: number): Device {
  const device = devices.find((known) => known.ipVersion === ipVersion);
  if (device) return device;
  const version = ipVersionText(ipVersion);
  refuseOtherProduct(version, `the device with IP version ${version}`);
  return refuse("unsupported", `the device with IP version ${version} is not supported`);
}
