import { agentCommands } from './accuracy.mjs';
import { heading, ms, quantile, row, timed } from './report.mjs';

const SAMPLE = 2000;

export async function verdict({ data, clean, guardsFor }) {
  heading('Warm verdict (shell-agent.jsonl, taking turns)');
  const all = agentCommands(data, clean);
  if (!all) return;
  const commands = all.filter((_, index) => index % Math.ceil(all.length / SAMPLE) === 0);
  const { check, peerStops } = await guardsFor(clean);
  for (const command of commands) await Promise.all([check(command), peerStops(command)]);
  const [ours, theirs] = [[], []];
  for (const command of commands) {
    ours.push((await timed(() => check(command))).elapsed);
    theirs.push((await timed(() => peerStops(command))).elapsed);
  }
  row('median', ms(quantile(ours, 0.5)), ms(quantile(theirs, 0.5)));
  row('99th percentile', ms(quantile(ours, 0.99)), ms(quantile(theirs, 0.99)));
  row('times faster at the median', (quantile(theirs, 0.5) / quantile(ours, 0.5)).toFixed(1));
}
