/** The production stepping of each product. Names, IP versions and PCI ids are ocloc's. */
import type { Architecture, Device } from "../device.ts";
import {
  firstXeLp,
  gen9,
  gen9LowPower,
  xe2,
  xe3,
  xeHpc,
  xeHpcVectorOnly,
  xeHpg,
  xeLp,
  xeLpg,
  xeLpgPlus,
} from "./architectures.ts";
import { parseIpVersion } from "./ip-version.ts";

type Row = readonly [
  names: string,
  description: string,
  ipVersion: string,
  productFamily: number,
  architecture: Architecture,
  hexadecimalPciIds: string,
];

// prettier-ignore
const rows: readonly Row[] = [
  ["skl", "Skylake (Gen9)", "9.0.9", 18, gen9,
    "1902 1906 190a 190b 190e 1912 1913 1915 1916 1917 191a 191b 191d 191e 1921 1923 1926 1927 192a 192b 192d 1932 193a 193b 193d"],
  ["kbl", "Kaby Lake (Gen9)", "9.1.9", 19, gen9,
    "5902 5906 5908 590a 590b 590e 5912 5913 5915 5916 5917 591a 591b 591d 591e 5921 5923 5926 5927 593b"],
  ["cfl", "Coffee Lake (Gen9)", "9.2.9", 20, gen9,
    "3e90 3e91 3e92 3e93 3e94 3e96 3e98 3e99 3e9a 3e9b 3e9c 3ea5 3ea6 3ea7 3ea8 3ea9"],
  ["apl bxt", "Apollo Lake (Gen9)", "9.3.0", 22, gen9LowPower, "0a84 1a84 1a85 5a84 5a85"],
  ["glk", "Gemini Lake (Gen9)", "9.4.0", 23, gen9LowPower, "3184 3185"],
  ["whl", "Whiskey Lake (Gen9)", "9.5.0", 20, gen9, "3ea0 3ea1 3ea2 3ea3 3ea4"],
  ["aml", "Amber Lake (Gen9)", "9.6.0", 19, gen9, "591c 87c0 87ca"],
  ["cml", "Comet Lake (Gen9)", "9.7.0", 20, gen9,
    "9b21 9b41 9ba0 9ba2 9ba4 9ba5 9ba8 9baa 9bab 9bac 9bc0 9bc2 9bc4 9bc5 9bc6 9bc8 9bca 9bcb 9bcc 9be6 9bf6"],
  ["tgllp tgl", "Tiger Lake (Xe-LP)", "12.0.0", 29, firstXeLp, "9a40 9a49 9a59 9a60 9a68 9a70 9a78"],
  ["rkl", "Rocket Lake (Xe-LP)", "12.1.0", 30, firstXeLp, "4c80 4c8a 4c8b 4c8c 4c90 4c9a"],
  ["adl-s rpl-s", "Alder and Raptor Lake S (Xe-LP)", "12.2.0", 31, xeLp,
    "4680 4682 4688 468a 468b 4690 4692 4693 a780 a781 a782 a783 a788 a789 a78a a78b"],
  ["adl-p rpl-p", "Alder and Raptor Lake P (Xe-LP)", "12.3.0", 32, xeLp,
    "4626 4628 462a 46a0 46a1 46a3 46a6 46a8 46aa 46b0 46b1 46b3 46c0 46c1 46c3 a720 a721 a7a0 a7a1 a7a8 a7a9 a7aa a7ab a7ac a7ad"],
  ["adl-n", "Alder Lake N (Xe-LP)", "12.4.0", 33, xeLp, "46d0 46d1 46d2 46d3 46d4"],
  ["dg1", "DG1 (Xe-LP)", "12.10.0", 1210, firstXeLp, "4905 4906 4907 4908 4909"],
  ["dg2 acm-g10 dg2-g10 dg2-g10-c0 ats-m150", "Alchemist G10 (Xe-HPG)", "12.55.8", 1270, xeHpg,
    "4f80 4f81 4f82 4f83 4f84 5690 5691 5692 56a0 56a1 56a2 56af 56be 56bf 56c0 56c2"],
  ["acm-g11 dg2-g11 dg2-g11-b1 ats-m75", "Alchemist G11 (Xe-HPG)", "12.56.5", 1270, xeHpg,
    "4f87 4f88 5693 5694 5695 56a5 56a6 56b0 56b1 56ba 56bb 56bc 56bd 56c1"],
  ["acm-g12 dg2-g12 dg2-g12-a0", "Alchemist G12 (Xe-HPG)", "12.57.0", 1270, xeHpg,
    "4f85 4f86 5696 5697 56a3 56a4 56b2 56b3"],
  ["pvc pvc-xt-c0", "Ponte Vecchio (Xe-HPC)", "12.60.7", 1271, xeHpc, "0b69 0b6e 0bd5 0bd6 0bd7 0bd8 0bd9 0bda 0bdb"],
  ["pvc-vg pvc-xt-c0-vg", "Ponte Vecchio VG (Xe-HPC)", "12.61.7", 1271, xeHpcVectorOnly, "0bd4"],
  ["mtl mtl-u mtl-s mtl-m mtl-u-b0 arl-u arl-s", "Meteor Lake U, Arrow Lake U and S (Xe-LPG)", "12.70.4", 1272, xeLpg,
    "7d40 7d41 7d45 7d67"],
  ["mtl-h mtl-p mtl-h-b0", "Meteor Lake H (Xe-LPG)", "12.71.4", 1272, xeLpg, "7d55 7dd5"],
  ["arl-h arl-h-b0", "Arrow Lake H (Xe-LPG+)", "12.74.4", 1273, xeLpgPlus, "7d51 7dd1"],
  ["bmg bmg-g21 bmg-g21-a0 bmg-g21-a1 bmg-g21-b0", "Battlemage G21 (Xe2)", "20.1.0", 1274, xe2,
    "e202 e209 e20b e20c e20d e210 e211 e212 e215 e216"],
  ["bmg-g31 bmg-g31-a0", "Battlemage G31 (Xe2)", "20.2.0", 1274, xe2, "e220 e221 e222 e223"],
  ["lnl-m lnl-b0", "Lunar Lake (Xe2)", "20.4.4", 1275, xe2, "6420 64a0 64b0"],
  ["ptl ptl-h ptl-h-b0", "Panther Lake H (Xe3)", "30.0.4", 1300, xe3,
    "b080 b081 b082 b083 b084 b085 b086 b087 b08f b0a0 b0b0"],
  ["ptl-u ptl-u-a0", "Panther Lake U (Xe3)", "30.1.0", 1300, xe3, "b090"],
  ["wcl wcl-a1", "Wildcat Lake (Xe3)", "30.3.1", 1300, xe3, "fd80 fd81"],
  ["nvl-s nvl-hx nvl-ul nvl-s-b0", "Nova Lake S (Xe3)", "30.4.4", 1340, xe3, "d740 d743 d744"],
  ["nvl-u nvl-h nvl-u-b0", "Nova Lake U (Xe3)", "30.5.4", 1340, xe3, "d741 d742 d745"],
];

export const devices: readonly Device[] = rows.map(
  ([names, description, version, productFamily, architecture, ids]) => {
    const [name, ...aliases] = names.split(" ");
    const pciIds = ids.split(" ").map((id) => Number.parseInt(id, 16));
    return {
      name: name!,
      aliases,
      description,
      ipVersion: parseIpVersion(version)!,
      pciIds,
      productFamily,
      ...architecture,
    };
  },
);
