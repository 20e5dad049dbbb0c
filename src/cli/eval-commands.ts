import type { Command } from 'commander';

export function declareEvalCommands(_program: Command): void {}
