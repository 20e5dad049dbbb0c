import type { Command } from 'commander';

export function declareSqlCommands(_program: Command): void {}
