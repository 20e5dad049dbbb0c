import type { Command } from 'commander';

export function declareScanCommand(_program: Command): void {}
