import type { Policy } from '../policy/policy.ts';
import { codeOptionsOf } from '../policy/sections/code.ts';
import type { Toolset } from './tool.ts';

/** All of Sallyport's own tools, a family a line. `sallyport mcp serve` offers whatever is listed here. */
const TOOLSETS: ((policy: Policy) => Promise<Toolset>)[] = [
  async (policy) => (await import('./sql/tools.ts')).sqlTools(policy),
  async (policy) => ({ tools: [(await import('./scan-code.ts')).createScanCodeTool(codeOptionsOf(policy))] }),
];

export async function openToolsets(policy: Policy): Promise<Required<Toolset>> {
  const toolsets = await Promise.all(TOOLSETS.map((open) => open(policy)));
  return {
    tools: toolsets.flatMap(({ tools }) => tools),
    async close() {
      await Promise.all(toolsets.map((toolset) => toolset.close?.()));
    },
  };
}
