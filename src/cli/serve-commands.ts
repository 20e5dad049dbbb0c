import type { Command } from 'commander';

export function declareServeCommands(_program: Command): void {}
