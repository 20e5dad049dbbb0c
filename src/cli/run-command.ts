import type { Command } from 'commander';

export function declareRunCommand(_program: Command): void {}
