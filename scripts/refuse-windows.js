if (process.platform === 'win32') {
  console.error('Belay does not run on native Windows. Install WSL2 with `wsl --install`, and run Belay inside it.');
  process.exit(1);
}
