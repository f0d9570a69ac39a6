import type { ITheme } from '@xterm/xterm';

const names = ['black', 'red', 'green', 'yellow', 'blue', 'magenta', 'cyan', 'white'];

function palette(normal: string, bright: string): ITheme {
  const brightName = (name: string) => `bright${name.charAt(0).toUpperCase()}${name.slice(1)}`;
  return Object.fromEntries(
    names.flatMap((name, index) => [
      [name, normal.split(' ')[index]],
      [brightName(name), bright.split(' ')[index]],
    ]),
  );
}

// xterm cannot read CSS variables. The grounds and text match --surface and --text.
const light: ITheme = {
  background: '#ffffff',
  foreground: '#1a1b20',
  cursor: '#2b57d4',
  cursorAccent: '#ffffff',
  selectionBackground: '#2f5fe040',
  ...palette(
    '#1a1b20 #b9232f #146c3a #7d5c00 #2b57d4 #7440c0 #0b6d7a #6b6e7a',
    '#5b5e6a #d1343f #1b8247 #936c00 #3866e3 #8753d4 #0e8090 #8c8f9b',
  ),
};

const dark: ITheme = {
  background: '#16171b',
  foreground: '#e8e9ed',
  cursor: '#8aabff',
  cursorAccent: '#16171b',
  selectionBackground: '#8aabff4d',
  ...palette(
    '#363842 #ff8a8f #5cc98a #dfc05a #8aabff #bd9df5 #62c7d4 #d2d3da',
    '#8c8f9b #ffa8ab #82dba7 #ecd587 #abc3ff #d1b9f9 #8cd9e3 #ffffff',
  ),
};

export const darkScheme = matchMedia('(prefers-color-scheme: dark)');
export const currentTheme = (): ITheme => (darkScheme.matches ? dark : light);
