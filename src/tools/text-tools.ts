import type { ToolOptions } from './api.ts';
import { defineTool, text } from './arguments.ts';
import type { Toolset } from './tool.ts';
import type { ToolHost } from './toolsets.ts';

export async function textTools(_host: ToolHost, _options: ToolOptions): Promise<Toolset> {
  const wordCount = defineTool({
    name: 'word_count',
    description: 'Counts the words in a text.',
    readOnly: true,
    required: { text: text('The text.') },
    run: (args) => ({ words: args.text.match(/\S+/g)?.length ?? 0 }),
  });
  return { tools: [wordCount] };
}
