/** Control, bidirectional and invisible characters. Tab and newline are ordinary. */
const hidden = /(?![\t\n])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;

const codePoint = (character: string) => `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`;

export const hiddenIn = (text: string): string[] => [...new Set(text.match(hidden))].map(codePoint);
export const showHidden = (text: string): string => text.replace(hidden, (character) => `<${codePoint(character)}>`);
