/** The numbers of DWARF that a line table needs. */

export const dwarfVersion = 5;
export const addressBytes = 8;

export const lineSection = ".debug_line";
export const lineStringsSection = ".debug_line_str";
export const stringsSection = ".debug_str";
export const infoSection = ".debug_info";
export const abbreviationSection = ".debug_abbrev";

export enum LineOpcode {
  Extended = 0,
  Copy = 1,
  AdvanceAddress = 2,
  AdvanceLine = 3,
  SetFile = 4,
  SetColumn = 5,
  AddConstantAddress = 8,
  AdvanceAddressByHalf = 9,
}

export enum ExtendedLineOpcode {
  EndSequence = 1,
  SetAddress = 2,
}

export const lastSpecialOpcode = 255;

/** What a field of a file's or a folder's entry holds. */
export enum LineContent {
  Path = 1,
  FolderIndex = 2,
}

export enum Form {
  Address = 0x01,
  Data2 = 0x05,
  Data4 = 0x06,
  Data8 = 0x07,
  String = 0x08,
  Block = 0x09,
  Data1 = 0x0b,
  Flag = 0x0c,
  StringOffset = 0x0e,
  Unsigned = 0x0f,
  SectionOffset = 0x17,
  Data16 = 0x1e,
  LineStringOffset = 0x1f,
}

/** In LEB128, a byte holds seven bits of the number and one that says that more follow. */
export const lebRadix = 0x80;
